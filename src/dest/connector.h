// A Destination: the table, and the ledger that says which Files are in it.
//
// A File's ledger entry commits with its rows, and only if all that the decision about it rested on is still as it was
// read. The ledger, not the Audit DB, decides whether rows are written, so no crash and no race between workers can
// write them twice.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dest/kinds.h"
#include "dest/protocol/backend.h"

namespace filedge::dest {

struct Receipt {
  LedgerEntry entry;
  delivery::Decision decision;  // kAlreadyIn unless this call wrote the entry
};

// Facts to write, given what the ledger has at the moment of the commit.
struct FactChange {
  delivery::Lookup lookup;
  std::function<Facts(const delivery::Known&)> facts;
};

class Mirror;

// Rows to delete on the record.
struct Erasing {
  struct File {
    std::string hash;
    LedgerEntry before;
    LedgerEntry after;
  };

  std::vector<File> files;
  Facts facts;
  // The rows are those of the Files that agree with one of `values` in these declared columns.
  RowSource* values = nullptr;
  std::vector<size_t> columns;
};

// For one thread at a time. Every call rides out an outage for as long as the pipeline says, then throws Unavailable.
class Connector {
 public:
  // Throws ConfigError for a bad address or a missing secret, but does not connect yet. `pipeline` must outlive it.
  Connector(const pipeline::Pipeline& pipeline, sql::Access access)
      : Connector(pipeline, pipeline.connector.kind->open(pipeline, access)) {}
  Connector(const pipeline::Pipeline& pipeline, std::unique_ptr<Backend> backend)
      : pipeline_(pipeline), backend_(std::move(backend)) {}

  // As the Backend's. All that follow `prepare` need it first.
  bool check();
  void check_writable() { backend_->check_writable(); }
  Inspection inspect(const std::vector<std::string>& fact_names);
  std::optional<std::string> any_value(size_t column);
  Ledger ledger();
  Census census(const Scan* scan = nullptr);
  TableStatus prepare();
  delivery::Known look_up(const delivery::Lookup& lookup);
  void prepare_ledger();
  void alter(const std::vector<std::string>& statements);

  // Whether the table has no rows, though the ledger says it should. Never under CDC.
  bool was_emptied(const HeadFile& head);

  // Writes the first of the Files, which come in order of position, and as many more as can share its commit: all or
  // none. One receipt for each of those. Throws DataError, with the row if one File was given, Waiting, and whatever a
  // RowSource throws.
  std::vector<Receipt> load(std::span<const Load> loads);

  // Append only. Deletes the File's rows and marks its entry undone, keeping its generation: both or neither. Does
  // nothing if the entry is no longer at `generation`, and then returns false.
  bool undo(const std::string& hash, int64_t generation, const FactChange& with);

  // Deletes the rows and changes the entries: all or none. False if an entry is no longer as it was before. Throws
  // sql::Rejected.
  bool erase(const Erasing& erasing);

  // Records Files that were loaded before there was a ledger, or gives their entries a position.
  void adopt(const Ledger& entries);

  void change_facts(const FactChange& wanted);
  // A fact that is there stays as it is.
  void add_facts(const Facts& facts);

 private:
  // How a commit follows from the ledger. Each step may be taken several times.
  struct Recipe {
    delivery::Lookup lookup;
    std::function<Change(const delivery::Known&)> plan;
    std::function<void(const delivery::Known&, Change&)> finish;  // once the rows are written
  };

  // Returns the Change that went in, which is empty if the ledger called for none.
  Change commit(Writer& writer, const Recipe& recipe);
  void commit_to_ledger(const Recipe& recipe);
  std::vector<Receipt> load_once(std::span<const Load> loads, Mirror* mirror);
  void recount();
  void note_surplus_inputs(const Load& load);
  void adopt_some(const Ledger& entries, const std::vector<std::string>& hashes);

  template <typename Action>
  auto patiently(const Action& action);

  const pipeline::Pipeline& pipeline_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace filedge::dest
