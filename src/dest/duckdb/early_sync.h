// Syncs a file over and over while DuckDB writes row groups to it, so that the commit has little left to wait for.
#pragma once

#include <thread>

namespace filedge::dest {

class EarlySync {
 public:
  // Does nothing for a negative descriptor.
  explicit EarlySync(int descriptor);

  // Stops, and returns the errno of a sync that failed, or 0. A disk may report a failure only once, so nothing may be
  // committed after one.
  int finish();

 private:
  void sync_until(const std::stop_token& stop, int descriptor);

  int error_ = 0;
  std::jthread thread_;
};

}  // namespace filedge::dest
