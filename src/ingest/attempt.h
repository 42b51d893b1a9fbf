// One try at a few Files: claim them, load them, and record what became of each.
#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <span>

#include "audit/worker.h"
#include "dest/connector.h"
#include "ingest/file_rows.h"
#include "ingest/scan.h"

namespace filedge::ingest {

struct Job {
  audit::Record record;
  const Present* file;
  bool was_claimed = false;
};

// What the workers of a run share.
struct Workshop {
  const pipeline::Pipeline& pipeline;
  std::string directory;
  audit::Worker& worker;
  Progress& progress;
  Summary& summary;
  std::mutex summary_mutex;
};

// An Attempt's place in the line for a connector that several threads use, one after another.
struct Turn {
  std::future<void> begins;  // none if nobody is ahead; it throws what stopped the one ahead
  std::promise<void> ends;
};

class Attempt {
 public:
  Attempt(Workshop& workshop, dest::Connector& connector, int reader_threads, Turn turn = {})
      : workshop_(workshop), connector_(connector), reader_threads_(reader_threads), turn_(std::move(turn)) {}

  // Bad Files are recorded as failed. On any other error it frees its claims, uncharged, and throws. Call once.
  void run(std::span<Job> jobs);

 private:
  struct Item {
    const Job* job;
    const audit::Claim* claim;
    std::string path;
    Sidecar sidecar;
    std::optional<store::Fingerprint> fingerprint;
    std::optional<FileRows> rows;
    bool is_decided = false;
  };

  void claim(std::span<Job> jobs);
  void load_all();
  // Returns the bytes of its rows if they are held in memory.
  std::optional<size_t> open(Item& item);
  void load_together(std::span<Item* const> items);
  void decide(Item& item, audit::Verdict::Kind kind, std::string detail, const dest::LedgerEntry& entry = {});
  void decide(Item& item, const dest::Receipt& receipt);
  // Runs the step, and decides the File if it turns out bad or changed.
  void judge(Item& item, const std::function<void()>& step);
  void end_turn();
  void record_verdicts();
  void release_the_rest(const std::string& reason);

  Workshop& workshop_;
  dest::Connector& connector_;
  int reader_threads_;
  Turn turn_;
  bool has_ended_turn_ = false;
  std::vector<audit::Claim> claims_;
  std::deque<Item> items_;
  std::vector<audit::Verdict> verdicts_;
};

}  // namespace filedge::ingest
