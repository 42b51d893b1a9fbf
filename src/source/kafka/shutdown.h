// Ends librdkafka instances, which may never end by themselves while a broker is silent.
#pragma once

#include <functional>

namespace filedge::kafka {

// Runs `close` on another thread and waits a few seconds for it. After that it is left to finish alone, or to end with
// the process, so it must own all that it uses.
void close_or_abandon(std::function<void()> close);

}  // namespace filedge::kafka
