// A source's topics, each with a consumer and a thread of its own.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "source/queue/materialize.h"

namespace filedge::queue {

struct SourceReport {
  std::string run_id;
  std::map<std::string, QueueReport> topics;

  // Without `partitions` and `poisoned`.
  QueueReport sum() const;
  int64_t lag() const;
  std::vector<std::string> poison() const;
};

// As `materialize`. A drain goes on with the other topics when one fails, and throws at its end; a continuous run stops
// them. `on_progress` is called by one thread at a time.
void materialize_topics(const QueueSource& source, const Decisions& decisions, const std::function<void()>& on_progress,
                        SourceReport& report);

}  // namespace filedge::queue
