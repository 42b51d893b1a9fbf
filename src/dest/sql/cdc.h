// The merge of protocol/merge.h inside a transaction, by set operations on temporary tables.
#pragma once

#include "dest/protocol/merge.h"
#include "dest/sql/ledger_tables.h"
#include "dest/sql/row_writer.h"

namespace filedge::dest {

// Whether the table has tombstones. Throws ConfigError if they are for another mode, key or sequence.
bool guard_tombstones(Engine& engine, const pipeline::Pipeline& pipeline, const Head& head);
void drop_tombstones(Engine& engine);

// All of it belongs inside a transaction.
class Cdc {
 public:
  Cdc(Engine& engine, const pipeline::Pipeline& pipeline, const TableShape& shape);

  // Creates the tombstones and the index on the keys. Throws ConfigError if the table repeats a key.
  void set_up(LedgerTables& ledger);

  // Reduces kStageTable to the changes that win. Throws DataError for a tie.
  void choose_winners(const Load& load, LedgerTables& ledger, bool taken_over);
  // Applies the winners among these rows of the File.
  void apply(const Load& load, RowWriter& writer, RowRange range);
  void drop_winners();

 private:
  Side live(const char* prefix) const;
  Comparable comparable() const;
  std::string sequence(const Side& side) const;
  pipeline::ColumnType type_of(size_t position) const { return pipeline_.reading.columns[position].stored_type(); }

  void keep_latest_per_key();
  void refuse_ties();
  void respell_old_keys();
  void drop_losers(const std::string& rivals, const Side& rival, const std::string& is_later_file,
                   const sql::Row& parameters);

  Engine& engine_;
  sql::Connection& database_;
  const pipeline::Pipeline& pipeline_;
  const pipeline::Cdc& settings_;
  const TableShape& shape_;
  std::string tombstones_;
};

}  // namespace filedge::dest
