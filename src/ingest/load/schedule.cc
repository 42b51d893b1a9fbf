#include "ingest/load/schedule.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/cores.h"
#include "base/stop.h"

namespace filedge::ingest {
namespace {

constexpr size_t kMostFilesPerAttempt = 500;
constexpr uint64_t kMostBytesPerAttempt = 16 << 20;
constexpr int64_t kMostWorkersByDefault = 4;
constexpr int64_t kMostReaderThreads = 8;
// One writes, one converts, and one waits for the Audit DB.
constexpr int kThreadsTakingTurns = 3;

// A worker's own thread does the writing, so the readers leave it a core, unless they have the slower work of
// protecting columns.
int reader_threads_per_worker(const pipeline::Pipeline& pipeline, int64_t workers) {
  const bool protects = std::ranges::any_of(pipeline.reading.columns, &pipeline::Column::is_protected);
  return static_cast<int>(std::clamp<int64_t>(usable_cores() / workers - (protects ? 0 : 1), 1, kMostReaderThreads));
}

// One interruption is bad luck. After two the File may be what kills its workers, and only loading it with
// nothing else in flight can show that.
bool is_suspect(const Job& job) { return job.record.interruption_count >= 2; }

struct GroupSize {
  size_t files;
  uint64_t bytes;
};

// By default each File goes alone.
struct GroupLimits {
  size_t files = 1;
  uint64_t bytes = 0;
  uint64_t bytes_of_each = 0;

  bool admits(const Job& job) const { return job.file->size <= bytes_of_each; }

  // One large File, or a run of those that it admits. There must be a job.
  GroupSize first_group(std::span<const Job> jobs) const {
    GroupSize size{1, jobs[0].file->size};
    while (admits(jobs[0]) && size.files < std::min(jobs.size(), files) && admits(jobs[size.files]) &&
           size.bytes < bytes) {
      size.bytes += jobs[size.files++].file->size;
    }
    return size;
  }
};

GroupLimits group_limits(const pipeline::Pipeline& pipeline, size_t files_per_worker) {
  // Each File is compared with the one before it, whose outcome must be recorded by then.
  if (pipeline.checks.max_drop) return {};
  const dest::Kind& kind = *pipeline.connector.kind;
  // The other modes commit each File singly, or need the memory for their joins.
  const auto largest = pipeline.write_mode == pipeline::WriteMode::kAppend ? kind.largest_grouped_file : std::nullopt;
  return {.files = std::min(kind.group_scale * kMostFilesPerAttempt, files_per_worker),
          .bytes = kind.group_scale * kMostBytesPerAttempt,
          .bytes_of_each = largest.value_or(kSmallFileBytes)};
}

// Claiming and converting a group takes as long as writing it, so a lone writer's threads can take turns at it. Each
// then holds a group, and beside a join there is only memory for those of the usual size.
bool is_worth_taking_turns(const pipeline::Pipeline& pipeline, std::span<const Job> jobs, const GroupLimits& limits) {
  if (limits.files == 1 || !std::ranges::all_of(jobs, [&](const Job& job) { return limits.admits(job); })) return false;
  const GroupSize first = limits.first_group(jobs);
  return first.files < jobs.size() &&
         (pipeline.write_mode == pipeline::WriteMode::kAppend || first.bytes <= kMostBytesPerAttempt + kSmallFileBytes);
}

class Queue {
 public:
  Queue(std::span<Job> jobs, GroupLimits limits) : jobs_(jobs), limits_(limits) {}

  // The next group; empty at the end. The `turn` is put in line behind the last one given.
  std::span<Job> take(Turn& turn) {
    const std::scoped_lock lock(mutex_);
    if (failure_ || jobs_.empty()) return {};
    turn.line = &line_;
    turn.reading = &reading_;
    turn.place = line_.join();
    reading_.join();
    const size_t count = limits_.first_group(jobs_).files;
    return std::exchange(jobs_, jobs_.subspan(count)).first(count);
  }

  void fail(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::span<Job> jobs_;
  GroupLimits limits_;
  Line line_;
  Line reading_;
  std::exception_ptr failure_;
};

// Without a connector it makes its own, once there is something to do.
void work(LoadContext& context, dest::Connector* connector, Queue& queue, int reader_threads,
          bool shares_connector = false) {
  std::optional<dest::Connector> own;
  Turn turn{.shares_connector = shares_connector};
  try {
    while (true) {
      throw_if_stop_requested();
      const std::span<Job> jobs = queue.take(turn);
      if (jobs.empty()) return;
      if (!connector && !own) own.emplace(context.pipeline, sql::Access::kWrite).prepare();
      Attempt(context, connector ? *connector : *own, reader_threads, turn).run(jobs);
    }
  } catch (...) {
    if (turn.line) turn.leave(std::current_exception());
    queue.fail(std::current_exception());
  }
}

void load_once(LoadContext& context, dest::Connector& connector, std::vector<Job>& jobs, int64_t workers) {
  const size_t suspect_count = std::ranges::stable_partition(jobs, is_suspect).begin() - jobs.begin();
  const std::span<Job> others = std::span(jobs).subspan(suspect_count);
  Queue suspects({jobs.data(), suspect_count}, {});
  work(context, &connector, suspects, 0);
  suspects.rethrow_failure();
  if (others.empty()) return;

  workers = std::min(workers, std::ssize(others));
  const GroupLimits limits = group_limits(context.pipeline, (others.size() + workers - 1) / workers);
  Queue queue(others, limits);
  const int reader_threads = reader_threads_per_worker(context.pipeline, workers);
  {
    std::vector<std::jthread> threads;
    for (int64_t i = 1; i < workers; ++i) threads.emplace_back([&] { work(context, nullptr, queue, reader_threads); });
    const bool take_turns = workers == 1 && is_worth_taking_turns(context.pipeline, others, limits);
    while (take_turns && threads.size() + 1 < kThreadsTakingTurns) {
      threads.emplace_back([&] { work(context, &connector, queue, reader_threads, /*shares_connector=*/true); });
    }
    work(context, &connector, queue, reader_threads, take_turns);
  }
  queue.rethrow_failure();
}

}  // namespace

// Files that wait for others are tried again, together, for as long as that gets any of them in.
void load_jobs(LoadContext& context, dest::Connector& connector, std::vector<Job>& jobs, int64_t workers) {
  load_once(context, connector, jobs, workers);
  std::vector<Job> waiting;
  std::ranges::copy_if(jobs, std::back_inserter(waiting), &Job::was_put_back);
  for (size_t tried = jobs.size(); !waiting.empty();) {
    for (Job& job : waiting) {
      job.gets_another_try = waiting.size() < tried;
      job.was_put_back = false;
    }
    tried = waiting.size();
    load_once(context, connector, waiting, workers);
    std::erase_if(waiting, std::not_fn(&Job::was_put_back));
  }
}

int64_t choose_worker_count(const pipeline::Pipeline& pipeline, std::optional<int64_t> wanted) {
  if (pipeline.connector.kind->has_parallel_writers && !dest::is_ordered(pipeline.write_mode) &&
      !pipeline.checks.max_drop) {
    return wanted.value_or(std::min<int64_t>(usable_cores(), kMostWorkersByDefault));
  }
  if (wanted > 1) {
    log::info("pipeline.workers",
              pipeline.checks.max_drop
                  ? "max_drop compares each File with the last, so one worker is used."
                  : "this Destination and write mode take one File at a time, so one worker is used.");
  }
  return 1;
}

}  // namespace filedge::ingest
