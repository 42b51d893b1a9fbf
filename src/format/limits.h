// What no File may exceed.
#pragma once

#include <cstddef>

#include "base/error.h"

namespace filedge::format {

constexpr size_t kMostRecordBytes = 64 << 20;
constexpr size_t kMostColumns = 16'384;
constexpr size_t kMostJsonDepth = 1'024;

inline DataFault too_many_columns() {
  return {.problem = "there are more columns than the limit of 16,384",
          .remedy = "Check the File's line ends, or split it by columns"};
}

}  // namespace filedge::format
