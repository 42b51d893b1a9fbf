#include "source/kafka/shutdown.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

namespace filedge::kafka {
namespace {

constexpr std::chrono::seconds kPatience{5};

// An abandoned instance's threads use the logger and OpenSSL, so neither may be torn down under them.
void skip_teardown_at_exit() {
  static std::once_flag once;
  std::call_once(once, [] {
    ::on_exit(
        [](int code, void*) {
          std::fflush(nullptr);
          ::_exit(code);
        },
        nullptr);
  });
}

}  // namespace

void close_or_abandon(std::function<void()> close) {
  std::packaged_task<void()> task(std::move(close));
  const std::future<void> closed = task.get_future();
  std::thread closer(std::move(task));
  if (closed.wait_for(kPatience) == std::future_status::ready) return closer.join();
  closer.detach();
  skip_teardown_at_exit();
}

}  // namespace filedge::kafka
