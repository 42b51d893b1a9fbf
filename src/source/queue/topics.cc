#include "source/queue/topics.h"

#include <fmt/format.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <set>
#include <thread>

#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::queue {
namespace {

// Each has its connections, its threads and up to 20 MB of messages.
constexpr size_t kMostTopics = 100;
constexpr double kLookEverySeconds = 10;
constexpr double kNapSeconds = 0.05;

class Team {
 public:
  Team(const QueueSource& source, const std::function<void()>& on_progress, SourceReport& report)
      : source_(source), on_progress_(on_progress), report_(report) {}

  void run(const Decisions& decisions) {
    try {
      start_new_topics(decisions);
      if (started_.empty() && !source_.continuous)
        throw ConfigError("no topic matches " + quote(source_.topic) + ", as a whole.");
      while (source_.continuous) look_later();
    } catch (const Stopped&) {
      if (threads_.empty() && !source_.continuous) throw;
    } catch (...) {
      request_stop();
      throw;
    }
    threads_.clear();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // The operator's flags answer only for the topics that were there at the start.
  void look_later() {
    for (const double due = steady_seconds() + kLookEverySeconds; steady_seconds() < due;) {
      sleep_unless_stopped(kNapSeconds);
      // Poison has stopped them all.
      if (!started_.empty() && running_ == 0) throw Stopped();
    }
    try {
      start_new_topics({});
    } catch (const Unavailable& failure) {
      log::warning("materialize.topics", failure.what());
    }
  }

  void start_new_topics(const Decisions& decisions) {
    const std::vector<std::string> topics = source_.list_topics();
    if (topics.size() > kMostTopics) {
      throw ConfigError(fmt::format("the source has {} topics, and the limit is {}. Share them among several sources.",
                                    topics.size(), kMostTopics));
    }
    for (const std::string& topic : topics) {
      if (!started_.insert(topic).second) continue;
      ++running_;
      threads_.emplace_back([this, topic, decisions] { work(source_.for_topic(topic), decisions); });
    }
  }

  void work(const QueueSource& source, const Decisions& decisions) {
    QueueReport own{.run_id = report_.run_id};
    const auto publish = [&](const QueueReport& so_far) {
      const std::scoped_lock lock(mutex_);
      report_.topics[source.topic] = so_far;
      on_progress_();
    };
    try {
      materialize({source, decisions, publish}, own);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      if (failure_) log::error("materialize.failed", error.what(), {{"topic", source.topic}});
      if (!failure_) failure_ = std::current_exception();
      if (source.continuous) request_stop();
    }
    publish(own);
    --running_;
  }

  const QueueSource& source_;
  const std::function<void()>& on_progress_;
  std::set<std::string> started_;
  std::atomic<int> running_ = 0;
  std::mutex mutex_;  // guards the next two
  SourceReport& report_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace

QueueReport SourceReport::sum() const {
  QueueReport all{.run_id = run_id};
  for (const auto& [topic, report] : topics) {
    all.files += report.files;
    all.counts += report.counts;
    all.interrupted |= report.interrupted;
  }
  return all;
}

int64_t SourceReport::lag() const {
  int64_t total = 0;
  for (const auto& [topic, report] : topics) total += report.lag();
  return total;
}

std::vector<std::string> SourceReport::poison() const {
  std::vector<std::string> texts;
  for (const auto& [topic, report] : topics) {
    for (const auto& [partition, text] : report.poisoned) texts.push_back(text);
  }
  return texts;
}

void materialize_topics(const QueueSource& source, const Decisions& decisions, const std::function<void()>& on_progress,
                        SourceReport& report) {
  if (source.list_topics) return Team(source, on_progress, report).run(decisions);
  QueueReport& only = report.topics[source.topic] = {.run_id = report.run_id};
  materialize({source, decisions, [&](const QueueReport&) { on_progress(); }}, only);
}

}  // namespace filedge::queue
