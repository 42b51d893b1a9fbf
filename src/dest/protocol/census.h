// The ledger and the table at one moment, and on request every value.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "base/sql/connection.h"
#include "dest/delivery/displaced.h"
#include "dest/protocol/load.h"
#include "format/rows/digest/stored.h"

namespace filedge::dest {

struct LiveColumn {
  std::string name;
  bool is_rewritten = false;  // see DigestColumn::is_normalized
};

struct Census {
  Ledger ledger;
  // By _source_file_hash; "" counts the rows without one. Not to be relied on after a narrowed Scan.
  std::unordered_map<std::string, int64_t> rows;
  std::string head_hash;  // of the HeadFile
  Facts displaced;        // those facts

  // These three only with a Scan.
  std::vector<LiveColumn> columns;  // but for Filedge's own
  Facts facts;  // the entries' setups and erasures, the migrations, the protection and the pipeline's memory
  std::set<std::string> unsteady;  // the Files whose rows may have changed while they were read

  // In `columns`. A name that matches exactly comes before one in another case.
  std::optional<size_t> place_of(const std::string& name) const;
  delivery::Displaced displaced_of(const std::string& hash) const {
    return delivery::Displaced::of(hash, ledger.at(hash), displaced);
  }
};

// `values` are those of Census::columns.
using RowHandler = std::function<void(std::string_view hash, std::span<const rows::Stored> values)>;

// Spares the reading of rows that have none of these values in a column of text or integers. Others may still come.
struct Narrowing {
  std::string column;
  std::vector<std::string> values;
  bool are_integers = false;
};

struct Scan {
  // Before the first row, with the ledger that the rows belong to. Again if the reading starts over.
  std::function<void(const Census&)> start;
  // One for each thread that reads. They are all made on the caller's.
  std::function<RowHandler()> new_handler;
  bool may_use_threads = false;
  bool reads_load_time = false;  // _ingested_at is then among the columns
  std::optional<Narrowing> narrowing;
};

// The rest is for Backends.

bool is_scanned(const std::string& column, const Scan& scan);
delivery::Lookup lookup_for_scan(const Ledger& ledger, const pipeline::Pipeline& pipeline);

// For a query that gives the hash and then the columns, each as text or an integer. Those marked give microseconds.
sql::Connection::RowHandler as_stored(std::vector<bool> are_instants, RowHandler on_row);

}  // namespace filedge::dest
