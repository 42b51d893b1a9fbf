// What the paths of a Watched Directory held when they were last looked at.
#pragma once

#include "ingest/audit/intake.h"
#include "ingest/discover/file_choice.h"
#include "store/hashed_file.h"

namespace filedge::ingest {

// For KnownPath::stamp.
std::string stamp_to_keep(const store::Fingerprint& fingerprint);

enum class Likeness { kNone, kDoubtful, kSame };

// Whether the file is as it was. Only an object can be doubtful: its version decides.
Likeness compare(const audit::KnownPath& known, const store::Stamp& stamp);

// The same, but also by a stamp that was too young to be proof.
bool looks_as_it_did(const audit::KnownPath& known, const store::Stamp& stamp);
bool is_written_since(const audit::KnownPath& known, const store::Stamp& stamp);

class KnownPaths {
 public:
  KnownPaths() = default;
  KnownPaths(audit::FlatMap<audit::KnownPath> paths, std::string directory)
      : paths_(std::move(paths)), directory_(std::move(directory)) {}

  bool empty() const { return paths_.empty(); }
  // `path` is as `storable` gives it. Null for a new one.
  const audit::KnownPath* find(std::string_view path) const;

  // The hash of what this file held under another name, if it is a local one that has been renamed.
  std::string before_renaming(const ChosenFile& file);
  // That; or else of what its path held before, packed or not. Empty if there is nothing.
  std::string followed_by(const ChosenFile& file);
  // For a packed file with no such past: the hash of one that it starts with, and that has left a name like its own,
  // as a.csv has for a-1.csv.gz. Throws FileChanged.
  std::string before_rotation(const ChosenFile& file, const store::Fingerprint& fingerprint,
                              const format::Format* format) const;

  // The hash at the latest of the paths that differ from this one only by a later date.
  std::string latest_after(const std::string& path) const;

 private:
  audit::FlatMap<audit::KnownPath> paths_;
  std::string directory_;
  // Each inode's latest stamp and hash. Made on first use.
  std::optional<std::unordered_map<uint64_t, std::pair<store::Stamp, const std::string*>>> by_inode_;
};

}  // namespace filedge::ingest
