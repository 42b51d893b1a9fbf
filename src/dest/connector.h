// A Destination: the table, and the ledger that says which Files are in it.
//
// A File's ledger entry commits with its rows. The ledger, not the Audit DB, decides whether rows are
// written, so no crash and no race between workers can write them twice.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/sql/connection.h"
#include "dest/delivery/decision.h"
#include "dest/kinds.h"
#include "format/rows/batch.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

using delivery::Facts;
using delivery::KnownFile;
using delivery::Ledger;
using delivery::LedgerEntry;
using delivery::State;

// The ledger and the table at one moment.
struct Census {
  Ledger ledger;
  std::unordered_map<std::string, int64_t> rows;  // by _source_file_hash; "" counts the rows without one
  std::string head_hash;                          // of the latest File that truncate or CDC applied
};

// A File's rows, as often as they are needed.
class RowSource : public rows::BatchStream {
 public:
  // Called before each pass, the first included.
  virtual void rewind() = 0;
  // After the last batch: how many bad rows were set aside.
  virtual int64_t quarantined_count() const = 0;
  // After the last batch: the facts that change with these rows. Throws if they were read by facts that no longer
  // hold. `stored` has the table's protection and the pipeline's memory.
  virtual Facts facts_to_commit(const Facts& stored) = 0;

  // Any question but those about the table's rows.
  virtual bool answer(const delivery::Question& question) = 0;
  // Throws DataError if these rows cannot safely take the place of that File's.
  virtual void check_can_replace(const KnownFile& earlier) = 0;
};

struct Load : delivery::Delivery {
  RowSource* rows = nullptr;
};

struct Receipt {
  LedgerEntry entry;
  delivery::Decision decision;  // kAlreadyIn unless this call wrote the entry
};

struct TableStatus {
  bool taken_over = false;   // it was there before Filedge kept a ledger for it
  bool was_emptied = false;  // it has no rows, though the ledger says it should; never under CDC
  // The latest File that truncate or CDC applied.
  int64_t head_position = 0;
  std::string head_hash;
};

// For one thread at a time. Any call may throw Unavailable (sql::Busy among them), and is then safe to repeat.
class Connector {
 public:
  virtual ~Connector() = default;

  // Whether the table exists. Throws ConfigError if it differs from the pipeline. Writes nothing.
  virtual bool check() = 0;
  // Throws Unavailable if a load would not be allowed. Writes nothing.
  virtual void check_writable() = 0;
  // Checks, and creates or takes over the table. Call it before any other but `ledger` and `census`.
  virtual TableStatus prepare() = 0;

  // Empty for a table that does not exist.
  virtual Ledger ledger() = 0;
  virtual delivery::Known look_up(const delivery::Lookup& lookup) = 0;
  // One that is not NULL, of the declared column at this position, which holds text.
  virtual std::optional<std::string> any_value(size_t column) = 0;

  // Records Files that were loaded before there was a ledger, or gives their entries a position.
  virtual void adopt(const Ledger& entries) = 0;

  // Adds facts about Files that were loaded before those were kept. A fact that is there stays as it is.
  virtual void add_facts(const Facts& facts) = 0;

  // Writes the first of the Files, which come in order of position, and as many more as can share its transaction:
  // all or none. One receipt for each of those. Throws DataError, with the row if one File was given, and
  // whatever a RowSource throws.
  virtual std::vector<Receipt> load(std::span<const Load> loads) = 0;

  // Scans the table once. Empty for a table that does not exist. Writes nothing, and needs no `prepare`.
  virtual Census census() = 0;
  // Append only, after `prepare`. Deletes the File's rows and marks its entry undone, keeping its generation: both
  // or neither. Does nothing if the entry is no longer at `generation`, and then returns false. `facts` are
  // set with it.
  virtual bool undo(const std::string& hash, int64_t generation, const Facts& facts) = 0;
};

// Throws ConfigError for a bad address or a missing secret, but does not connect yet. `pipeline` must outlive it.
inline std::unique_ptr<Connector> make_connector(const pipeline::Pipeline& pipeline, sql::Access access) {
  return pipeline.connector.kind->open(pipeline, access);
}

}  // namespace filedge::dest
