// Stopping cleanly on SIGTERM and Ctrl-C.
#pragma once

#include <stdexcept>

namespace filedge {

// Thrown to unwind after a stop request. Not a failure of the work in hand.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped by a signal") {}
};

// From now on SIGTERM or SIGINT only requests a stop. The same signal again ends the process at once.
void stop_on_signals();

// As SIGTERM would, for a thread that has failed.
void request_stop();

bool stop_requested();
// The signal that asked for the stop, or 0.
int stop_signal();
void throw_if_stop_requested();

// Throws Stopped instead of sleeping through a stop request.
void sleep_unless_stopped(double seconds);

}  // namespace filedge
