// One membership of the consumer group, from joining to leaving.
#pragma once

#include <optional>
#include <string>

#include "source/queue/batcher.h"

namespace filedge::queue {

class Session {
 public:
  Session(Materializer& run, Consumer& consumer);

  // Returns when the run is over. After an exception, what was read and not committed is dropped.
  void work();

 private:
  bool poll();
  bool is_over(double now);
  bool group_reached_snapshot(double now);
  void watch_for_trouble(double now);

  Materializer& run_;
  Consumer& consumer_;
  std::string topic_id_;
  std::optional<Batcher> batcher_;  // while partitions are assigned
  bool has_news_ = true;
  double last_news_at_ = 0;
  double topic_checked_at_;
  double group_checked_at_ = 0;
  std::optional<int64_t> others_lag_;
};

}  // namespace filedge::queue
