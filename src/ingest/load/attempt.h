// One try at a few Files: claim them, load them, and record what became of each.
#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "base/telemetry.h"
#include "dest/connector.h"
#include "dest/protocol/mirror.h"
#include "ingest/audit/worker.h"
#include "ingest/discover/present.h"
#include "ingest/erasure/recorded_erasures.h"
#include "ingest/load/file_history.h"
#include "ingest/load/file_rows.h"
#include "ingest/load/line.h"
#include "ingest/run_context.h"

namespace filedge::ingest {

struct Job {
  audit::Record record;
  const Present* file;
  std::vector<const ChosenFile*> copies;  // those of its own partition; at least one
  std::vector<delivery::Earlier> follows;
  std::string later_hash;
  bool is_new = false;  // the summary has counted it as such
  bool was_claimed = false;
  bool gets_another_try = true;  // in this run, if it has to wait for other Files
  bool was_put_back = false;     // for that try
};

// What the workers of a run share.
struct LoadContext : RunContext {
  delivery::Origin origin;  // what its Files have in common
  audit::Database& audit;
  audit::Worker& worker;
  Memory& memory;
  const RunSetup& setup;
  RecordedErasures erasures;
  std::mutex summary_mutex;
};

struct Turn {
  Line* line = nullptr;     // left once its Files are committed
  Line* reading = nullptr;  // left once the first of them are read
  size_t place = 0;
  bool shares_connector = false;  // with other threads, which then use it in the order of the line

  void leave(const std::exception_ptr& failure = nullptr) const {
    reading->leave(place);
    line->leave(place, failure);
  }
};

class Attempt {
 public:
  Attempt(LoadContext& context, dest::Connector& connector, int reader_threads, Turn turn)
      : context_(context), connector_(connector), reader_threads_(reader_threads), turn_(turn) {}

  // Bad Files are recorded as failed. On any other error it frees its claims, uncharged, and throws. Call once.
  void run(std::span<Job> jobs);

 private:
  using Kind = audit::Verdict::Kind;

  struct Item {
    Job* job;
    const audit::Claim* claim;
    const ChosenFile* copy;
    std::string path;
    ManifestFile sidecar;
    std::optional<store::Fingerprint> fingerprint;  // unless the scan has kept it
    std::optional<DeliveredFile> delivered;
    std::optional<dest::Load> load;
    SharedMemoryState read_by;
    std::optional<FileRows> rows;
    bool is_decided = false;
    std::unique_ptr<telemetry::Span> span;  // from its start to its verdict
  };

  void claim(std::span<Job> jobs);
  // Opens and loads the undecided Files, from the first, as far as they can be held at once. False if there are none.
  bool load_next_group();
  void describe(Item& item);
  telemetry::Span& span_of(Item& item) const;
  // Returns the bytes of its rows if they are held in memory.
  std::optional<size_t> open(Item& item, SharedMemoryState memory_state);
  void load_group(std::vector<Item*> items);
  void put_aside(const dest::Waiting& waiting, std::span<Item* const> items);
  // Returns how many of them, from the first, were decided.
  size_t commit(std::span<Item* const> items);
  // Runs the step, and decides the File if it turns out bad or changed. Throws Outdated if it may be good by now.
  void judge(Item& item, const std::function<void()>& step);

  // In attempt_verdicts.cc.
  void decide(Item& item, Kind kind, std::string detail, const dest::LedgerEntry& entry = {});
  void decide(Item& item, const dest::Receipt& receipt);
  void tell_of_earlier_file(const Item& item, const delivery::Decision& decision);
  void record_verdicts();
  void release_the_rest(const std::string& reason);

  LoadContext& context_;
  dest::Connector& connector_;
  int reader_threads_;
  Turn turn_;
  FileHistory history_{context_.pipeline, context_.audit, context_.erasures, context_.setup.migrations,
                       context_.memory};
  std::vector<audit::Claim> claims_;
  std::deque<Item> items_;
  std::vector<audit::Verdict> verdicts_;
  int64_t put_back_ = 0;
  int64_t new_duplicates_ = 0;  // that the summary has counted as new Files
};

}  // namespace filedge::ingest
