#include "dest/delivery/finished.h"

#include <limits>

namespace filedge::delivery {

double seconds_of_quiet_needed(Writer writer) {
  // An upload to this machine can stall for minutes and then go on.
  constexpr double kSecondsOfStall = 300;
  switch (writer) {
    case Writer::kGone: return 0;
    case Writer::kUnseen: return kSecondsOfStall;
    case Writer::kRemote: return kSecondsOfDoubt;
    case Writer::kPresent: break;
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace filedge::delivery
