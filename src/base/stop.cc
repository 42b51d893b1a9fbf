#include "base/stop.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/time.h"

namespace filedge {
namespace {

std::atomic<int> received_signal = 0;

}  // namespace

void stop_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  ::sigaction(SIGTERM, &action, nullptr);
  ::sigaction(SIGINT, &action, nullptr);
}

void request_stop() { received_signal = SIGTERM; }

bool stop_requested() { return stop_signal() != 0; }

int stop_signal() { return received_signal.load(std::memory_order_relaxed); }

void throw_if_stop_requested() {
  if (stop_requested()) throw Stopped();
}

void sleep_unless_stopped(double seconds) {
  constexpr double kLongestNap = 0.05;
  const double end = steady_seconds() + seconds;
  double left = seconds;
  while (left > 0) {
    throw_if_stop_requested();
    ::usleep(static_cast<useconds_t>(std::min(left, kLongestNap) * kMicrosPerSecond));
    left = end - steady_seconds();
  }
}

}  // namespace filedge
