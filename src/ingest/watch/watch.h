// Keeps a pipeline loaded: starts an ordinary run whenever there is something for it to do.
//
// Between runs it holds no connection to the Destination, so a DuckDB file is free and a warehouse can sleep.
#pragma once

#include <set>

#include "ingest/audit/database.h"
#include "ingest/run.h"
#include "ingest/watch/arrivals.h"

namespace filedge::ingest {

struct WatchOptions {
  int64_t poll_seconds = 10;
  int64_t settle_seconds = 0;
  int64_t retry_seconds = 60;  // before a failed File's second attempt; twice as long before each one after
};

// Outages are logged and waited out. Calls throw ConfigError and Stopped, and Unavailable only for a fault that
// waiting will not mend and that comes before the first run has ended, such as a wrong password.
class Watch final : private Gate {
 public:
  // `pipeline` must outlive it.
  Watch(const pipeline::Pipeline& pipeline, RunOptions run_options, WatchOptions options);

  // Ask several times a second.
  bool has_work();
  // Nothing if an outage ended it.
  std::optional<Summary> run(const std::string& run_id);
  // Of those that came to their end.
  int64_t run_count() const { return run_count_; }

 private:
  // A record's id, state, attempts and generation: what a run would act on.
  using Need = std::tuple<int64_t, audit::State, int64_t, int64_t>;

  struct Rest {
    int64_t attempt_count = -1;
    double until = 0;
  };

  void before_listing() override { arrivals_.note_the_time(); }
  void after_listing() override { arrivals_.listen(); }
  bool is_finished(const ChosenFile& file) override { return arrivals_.is_finished(file); }
  bool is_due(const audit::Record& waiting) override;
  void poll_audit_db();
  void outlast_outage(const std::function<void()>& action);

  const pipeline::Pipeline& pipeline_;
  RunOptions run_options_;
  WatchOptions options_;
  Arrivals arrivals_;
  audit::Database audit_;

  int64_t run_count_ = 0;
  double next_run_ = 0;  // at the latest
  double next_poll_ = 0;
  double next_notices_ = 0;
  double paused_until_ = 0;
  double next_pause_ = 0;
  bool is_in_outage_ = false;  // until a run gets through
  std::set<Need> needs_;
  std::unordered_map<int64_t, Rest> rests_;  // of failed Files, by record id
};

}  // namespace filedge::ingest
