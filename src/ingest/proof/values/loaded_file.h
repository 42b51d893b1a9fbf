// Finding a loaded File again, in the Watched Directory or an archive.
#pragma once

#include <functional>
#include <set>

#include "ingest/discover/file_choice.h"
#include "store/hashed_file.h"

namespace filedge::proof {

struct FoundFiles {
  std::vector<ingest::ChosenFile> files;  // in natural order
  std::set<std::string> chosen;           // the paths of those that a run would take
};

// Those, and any in the sub-folders that have such a name. Throws ConfigError if there is no such directory.
FoundFiles find_files_below(const std::string& directory, const pipeline::Pipeline& pipeline);

// The hash by which this file is known: of its bytes, with its path, or of what it unpacks to. If none is known,
// that of its bytes. `relative_path` is inside the directory.
std::string known_hash(const std::string& path, const std::string& relative_path, const store::Fingerprint& fingerprint,
                       const pipeline::Reading& reading, const std::function<bool(const std::string&)>& is_known);

}  // namespace filedge::proof
