// Whether a local file is still being written. `run` and `run --watch` go by this one rule.
#pragma once

#include <cstdint>

namespace filedge::delivery {

enum class Writer : uint8_t {
  kGone,     // no process has the file open for writing, or it was heard to be closed
  kPresent,  // one has, or it was heard to write
  kUnseen,   // there is no telling: the file is another user's, on this machine's disk
  kRemote,   // there is no telling: other machines write to its file system
};

// When nothing but silence says that another machine has finished.
constexpr double kSecondsOfDoubt = 10;

// How long the file must have been unchanged to count as finished. It may be infinite.
double seconds_of_quiet_needed(Writer writer);

}  // namespace filedge::delivery
