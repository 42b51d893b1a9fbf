// Hashes of a file's bytes as they are after unpacking. These throw DataError for a packed file that is damaged.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "store/input.h"

namespace filedge::compact {

struct Unpacked {
  std::string hash;
  uint64_t size = 0;
};

// Nothing if it is not packed.
std::optional<Unpacked> measure_unpacked(const store::Input& input);

// What the file may have been before it grew: its start, up to the end of a line, with or without the line break.
struct Beginning {
  std::string hash;
  int64_t record_count = 0;
};

// For NDJSON that has been checked. Only beginnings whose size is `worth_hashing` are put to `is_known`.
std::optional<Beginning> longest_known_beginning(const store::Input& input,
                                                 const std::function<bool(uint64_t size)>& worth_hashing,
                                                 const std::function<bool(const Beginning&)>& is_known);

}  // namespace filedge::compact
