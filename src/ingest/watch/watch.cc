#include "ingest/watch/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "ingest/notify/notifier.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

constexpr double kLongestRestSeconds = 3600;
constexpr double kLongestPauseSeconds = 30;

double in_seconds(int64_t seconds) { return steady_seconds() + static_cast<double>(seconds); }

}  // namespace

Watch::Watch(const pipeline::Pipeline& pipeline, RunOptions run_options, WatchOptions options)
    : pipeline_(pipeline),
      run_options_(std::move(run_options)),
      options_(options),
      arrivals_(pipeline, run_options_.directory, own_files(pipeline, run_options_.audit_url),
                static_cast<double>(options.settle_seconds)),
      audit_(run_options_.audit_url, sql::Access::kRead) {
  run_options_.gate = this;
}

bool Watch::has_work() {
  if (steady_seconds() < paused_until_) return false;
  // Only a run can tell the hook of an outage, and show that it is over.
  if (is_in_outage_ && pipeline_.notify_url) return true;
  // A deadline passes without any news.
  if (run_count_ > 0 && steady_seconds() >= next_notices_) {
    const bool is_heard = Notifier(pipeline_, run_options_.audit_url).send_news();
    next_notices_ = in_seconds(is_heard ? options_.poll_seconds : options_.retry_seconds);
  }
  outlast_outage([&] {
    store::set_outage_patience(pipeline_.outage_timeout_seconds);
    arrivals_.keep_up();
    if (steady_seconds() < next_poll_) return;
    arrivals_.look();
    if (run_count_ > 0) poll_audit_db();
    next_poll_ = in_seconds(options_.poll_seconds);
    if (steady_seconds() < next_run_) next_pause_ = 0;
  });
  return steady_seconds() >= paused_until_ && (arrivals_.has_news() || steady_seconds() >= next_run_);
}

std::optional<Summary> Watch::run(const std::string& run_id) {
  std::optional<Summary> summary;
  run_options_.run_id = run_id;
  run_options_.repeats_warnings = run_count_ == 0;
  next_run_ = 0;
  outlast_outage([&] {
    summary = ingest::run(pipeline_, run_options_);
    ++run_count_;
    is_in_outage_ = false;
    next_pause_ = 0;
    arrivals_.forget_news();
    // A file that could not be read has no record to remind us of it.
    next_run_ = summary->put_off > 0                                  ? in_seconds(options_.poll_seconds)
                : summary->failed > 0 || summary->has_more_to_archive ? in_seconds(options_.retry_seconds)
                                                                      : std::numeric_limits<double>::infinity();
    if (summary->failed > 0) poll_audit_db();
  });
  run_options_.follows_stopped_run = !summary;
  return summary;
}

bool Watch::is_due(const audit::Record& waiting) {
  if (waiting.state != audit::State::kFailed) return true;
  // Counted from when we learn of the failure, so that restarting does not hurry it.
  Rest& rest = rests_[waiting.id];
  if (rest.attempt_count != waiting.attempt_count) {
    const auto first = static_cast<double>(options_.retry_seconds);
    const double doubled = first * std::exp2(std::clamp<int64_t>(waiting.attempt_count - 1, 0, 20));
    rest = {waiting.attempt_count, steady_seconds() + std::min(doubled, std::max(first, kLongestRestSeconds))};
  }
  return steady_seconds() >= rest.until;
}

// Finds what no file's arrival announces: a requeue, the end of a rest, and other workers' claims.
void Watch::poll_audit_db() {
  if (!audit_.exists()) audit_.open();
  const std::string here = storable(store::canonical_location(run_options_.directory));
  std::set<Need> needs;
  std::set<int64_t> resting;
  for (const audit::Record& record :
       audit_.records("state IN ('PENDING', 'PROCESSING', 'FAILED') AND pipeline = $1", {pipeline_.name})) {
    if (record.is_gone() || record.is_terminal(pipeline_.retry_cap)) continue;
    if (record.state == audit::State::kFailed) resting.insert(record.id);
    if (is_due(record) && (record.directory == here || record.directory.empty())) {
      needs.emplace(record.id, record.state, record.attempt_count, record.generation);
    }
  }
  std::erase_if(rests_, [&](const auto& entry) { return !resting.contains(entry.first); });

  // What the last run could not settle, such as a live worker's claim, is in no hurry.
  if (!needs.empty()) {
    next_run_ = std::ranges::includes(needs_, needs) ? std::min(next_run_, in_seconds(options_.retry_seconds)) : 0;
  }
  needs_ = std::move(needs);
}

void Watch::outlast_outage(const std::function<void()>& action) {
  try {
    action();
  } catch (const Unavailable& outage) {
    if (run_count_ == 0 && !outage.worth_retrying() && dynamic_cast<const sql::Busy*>(&outage) == nullptr) throw;
    next_pause_ = std::clamp(next_pause_ * 2, 1.0, kLongestPauseSeconds);
    paused_until_ = steady_seconds() + next_pause_;
    next_poll_ = 0;
    is_in_outage_ = true;
    log::error("watch.outage", fmt::format("{} (looking again in {} s)", outage.what(), next_pause_));
  }
}

}  // namespace filedge::ingest
