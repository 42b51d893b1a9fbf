#include "source/queue/materialize.h"

#include <algorithm>

#include "base/retry.h"
#include "base/stop.h"
#include "base/time.h"
#include "source/queue/session.h"

namespace filedge::queue {
namespace {

// Longer than it takes to notice that a broker is gone.
constexpr double kHealthySeconds = 120;

void work_through_outages(Materializer& run) {
  // Only a broker that has answered once is waited for: a wrong address should fail in seconds.
  std::unique_ptr<Consumer> consumer = run.source.connect();
  Backoff backoff(run.source.retry_seconds);
  while (true) {
    const int64_t rounds_before = run.rounds;
    const double began_at = steady_seconds();
    try {
      if (!consumer) consumer = run.source.connect();
      run.find_schema_version();
      return Session(run, *consumer).work();
    } catch (const Unavailable& failure) {
      // Once we have left the group, or joined it anew, the broker refuses any commit that is still on its way.
      consumer.reset();
      const bool is_new_outage = run.rounds > rounds_before || steady_seconds() - began_at > kHealthySeconds;
      if (is_new_outage) backoff = Backoff(run.source.retry_seconds);
      if (stop_requested() || !backoff.wait_after(failure)) throw;
    }
  }
}

}  // namespace

int64_t QueueReport::lag() const {
  int64_t total = 0;
  for (const auto& [id, partition] : partitions) total += partition.lag;
  return total;
}

Materializer::Materializer(const Job& asked, QueueReport& progress)
    : job(asked), source(asked.source), report(progress), watched(source.watched_directory) {
  if (!source.registry) return;
  schema::RegistrySettings settings = *source.registry;
  settings.patience_seconds = std::min(settings.patience_seconds, source.retry_seconds);
  registry_.emplace(std::move(settings));
}

void Materializer::find_schema_version() {
  if (!source.contract || schema_version) return;
  schema_version = source.contract->schema_version;
  if (schema_version || !registry_ || source.contract->subject.empty()) return;
  if (const auto latest = registry_->version_of(source.contract->subject)) schema_version = latest->version;
}

LineWriter& Materializer::lines_for(const std::string& format) {
  return lines_.try_emplace(format, source, format, registry_ ? &*registry_ : nullptr).first->second;
}

BatchContext Assignment::batch_context(const Encoding& encoding, bool dead_letter_poison) const {
  return {run.source,        outbox.staging(),  run.lines_for(encoding.format), encoding, dead_letter_poison, topic_id,
          run.report.run_id, run.schema_version};
}

void materialize(const Job& job, QueueReport& report) {
  Materializer run(job, report);
  try {
    work_through_outages(run);
  } catch (const Stopped&) {
    report.interrupted = !job.source.continuous;
  }
}

}  // namespace filedge::queue
