// Claiming Files, and recording what became of them.
//
// Each claim has a token that every later write checks, so a worker that lost its claim changes nothing.
#pragma once

#include <span>
#include <thread>

#include "ingest/audit/database.h"
#include "ingest/audit/presence.h"

namespace filedge::audit {

// Who is writing, and for which Watched Directory.
struct RunIdentity {
  std::string pipeline;
  std::string run_id;
  std::string source_dir;  // as typed
  std::string directory;   // absolute
};

struct Claim {
  Record record;  // as the worker last saw it
  std::string path;
  std::shared_ptr<const manifest::Manifest> manifest;
  bool path_gives_values = false;  // then the record must keep this very path
  std::string token;               // empty unless the claim is held
};

struct Verdict {
  enum class Kind {
    kCommitted,
    kAlreadyLoaded,  // the ledger had it
    kSuperseded,
    kDuplicate,
    kFailed,    // charges an attempt
    kReleased,  // goes back to how it was, uncharged
    kGone,      // likewise, and its bytes are no longer there
    kWaiting,   // fails, uncharged: it needs another File first
  };

  const Claim* claim;
  Kind kind;
  std::string detail;
  Outcome outcome;
  std::string new_columns;  // those that no earlier File had, as they are to be recorded
};

// One per process, and safe from several threads. Keeps its claims alive until it is destroyed.
class Worker {
 public:
  Worker(Database& database, RunIdentity identity, int64_t retry_cap, double stale_seconds);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const std::string& id() const { return id_; }
  // Takes the lock by which others tell that it is alive, and returns its id.
  const std::string& announce(sql::Connection& connection) { return presence_.announce(connection, id_), id_; }

  // Gives a token to each claim whose record is still as it was seen.
  void claim(std::span<Claim> claims);
  // Returns, for each verdict, whether its claim was still held.
  std::vector<bool> finish(std::span<const Verdict> verdicts);

  // Frees the claims of dead and stalled workers. Returns their records as they are now.
  std::vector<Record> reclaim();
  // Whether another worker of this pipeline holds claims and seems to be alive.
  bool has_company();

 private:
  void beat_until(const std::stop_token& stop);
  bool record(const Writer& writer, const Verdict& verdict) const;
  Record free_claim(const Writer& writer, Record record, const std::string& reason, bool was_alone) const;

  Database& database_;
  RunIdentity identity_;
  int64_t retry_cap_;
  double stale_seconds_;
  std::string id_ = Presence::new_worker_id();
  Presence presence_;
  std::jthread heartbeat_;
};

}  // namespace filedge::audit
