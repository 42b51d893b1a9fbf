// The property that the readers' fuzzers check, beside not crashing.
#pragma once

#include <cstdlib>

#include "format/rows/testing/read_as_text.h"

namespace filedge::rows {

// A missing trailer is found when the last block is cut, which may be before or after another fault ends the File.
inline bool agree(const Lines& whole, const Lines& pieces) {
  const auto fails = [](const Lines& lines) { return lines.size() == 1 && lines[0].starts_with("!! "); };
  const auto lacks_trailer = [](const Lines& lines) { return lines[0].ends_with("correct trailer: {match: ...}."); };
  return whole == pieces || (fails(whole) && fails(pieces) && lacks_trailer(whole) != lacks_trailer(pieces));
}

// The input's first byte chooses one of `readings`, its second a small size of block, and the rest is the File.
// That must give the same rows and faults as one large block does.
inline int check_any_block_size(const std::vector<pipeline::Reading>& readings, const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  const pipeline::Reading& reading = readings[data[0] % readings.size()];
  const std::string bytes(data + 2, data + size);
  // Compressed input can grow too large to read in tiny blocks.
  const bool is_compressed =
      bytes.find("\x1F\x8B") != std::string::npos || bytes.find("\x28\xB5\x2F\xFD") != std::string::npos;
  const Lines whole = read_once(reading, bytes, {.threads = -1, .block_bytes = size});
  if (is_compressed) return 0;
  const Lines pieces = read_once(reading, bytes, {.threads = -1, .block_bytes = size_t{data[1]} % 48 + 1});
  if (agree(whole, pieces)) return 0;
  fmt::println(stderr, "in one block:\n{}\nin several:\n{}", printable_lines(join(whole, "\n")),
               printable_lines(join(pieces, "\n")));
  std::abort();
}

}  // namespace filedge::rows
