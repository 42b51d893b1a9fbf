// Remembers, beside a sidecar, that its rows were redropped, so that they are not sent twice by accident.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace filedge::ingest {

struct RedropNote {
  std::string content_hash;  // of the redrop File, as it was written
  std::string path;
  std::set<int64_t> rows;  // their numbers in the original File
};

std::string redrop_note_path(const std::string& sidecar);
// Throws ConfigError for a note of a newer version.
std::optional<RedropNote> read_redrop_note(const std::string& sidecar);
// The content_hash of each note in the folder, but for that of the sidecar with this name.
std::set<std::string> hashes_of_redrops(const std::string& folder, const std::string& except = "");
void write_redrop_note(const std::string& sidecar, const RedropNote& note);

}  // namespace filedge::ingest
