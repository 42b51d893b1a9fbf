// What a packed File holds, so that equal contents are known however they were packed.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"
#include "store/input.h"

namespace filedge::format {

struct Content {
  std::string name;    // of a member of an archive
  std::string sha256;  // takes in any values that a pattern picks from the name
  uint64_t size = 0;
};

// Whether a File that starts with these four bytes may be packed.
bool is_packed(std::string_view first_bytes);

// One for each text or member that would load; none if the File is neither packed nor PGP. Throws DataError, or what
// the Input throws.
std::vector<Content> unpacked_contents(const store::Input& input, const pipeline::Reading& reading);

// The SHA-256 of the first `size` bytes, after unpacking, also from a zip archive of one File; empty if there are
// fewer. Throws likewise.
std::map<uint64_t, std::string> hashes_of_starts(const store::Input& input, const std::set<uint64_t>& sizes);
inline std::string hash_of_start(const store::Input& input, uint64_t size) {
  return hashes_of_starts(input, {size}).at(size);
}

}  // namespace filedge::format
