#pragma once

#include "base/file.h"
#include "source/landing/sources.h"

namespace filedge::landing {

// Lets one process at a time promote for a source. It dies with its process. Nothing is lost without it, so a
// holder that is stopped or stuck keeps the others waiting for five seconds only.
class FetchLock {
 public:
  explicit FetchLock(const Source& source);

 private:
  File file_;
};

}  // namespace filedge::landing
