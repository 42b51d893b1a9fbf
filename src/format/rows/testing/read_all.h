#pragma once

#include <gmock/gmock.h>

#include "format/rows/testing/read_as_text.h"

namespace filedge::rows {

// Also checks that the size of blocks and the number of threads change nothing.
inline Lines read_all(const pipeline::Reading& reading, const std::string& bytes) {
  Lines whole = read_once(reading, bytes, {});
  for (const int block_bytes : {1, 2, 3, 7, 64}) {
    const ReadOptions options{.threads = block_bytes % 3 + 1, .block_bytes = static_cast<size_t>(block_bytes)};
    EXPECT_EQ(read_once(reading, bytes, options), whole) << "with blocks of " << block_bytes;
  }
  return whole;
}

MATCHER_P(Refused, words, "") { return arg.starts_with("!") && arg.find(words) != std::string::npos; }

}  // namespace filedge::rows
