#include "dest/duckdb/early_sync.h"

#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <system_error>

namespace filedge::dest {

EarlySync::EarlySync(int descriptor) {
  if (descriptor < 0) return;
  try {
    thread_ = std::jthread([this, descriptor](const std::stop_token& stop) { sync_until(stop, descriptor); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the commit then syncs it all
  }
}

void EarlySync::sync_until(const std::stop_token& stop, int descriptor) {
  constexpr std::chrono::milliseconds kInterval(50);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wakeup;
  do {
    if (::fdatasync(descriptor) != 0) error_ = errno;
  } while (error_ == 0 && !wakeup.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); }));
}

int EarlySync::finish() {
  thread_ = {};
  return error_;
}

}  // namespace filedge::dest
