// Applies a staged CDC File by set operations, so that any order of Files ends in the same table.
//
// A change wins if its (sequence, File position) is at least the key's current one. A live row holds its
// own: the sequence columns, and its File's hash. A deleted key's is kept in a table of tombstones.
#pragma once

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
  // How to name the columns of one table in a statement.
  struct Side {
    enum class Table { kDestination, kStaged, kTombstones };
    const char* prefix;
    Table table;
  };
  using enum Side::Table;

  std::string column(Side side, size_t position) const;
  std::string list(Side side, const std::vector<size_t>& positions) const;
  std::string keys(Side side) const { return list(side, settings_.keys); }
  std::string same_key(Side left, Side right) const;
  std::string sequence(Side side) const;
  pipeline::ColumnType type_of(size_t position) const { return pipeline_.reading.columns[position].stored_type(); }

  void keep_latest_per_key();
  void refuse_ties();
  void respell_old_keys();
  void drop_losers(Side::Table rivals, const std::string& is_later_file, const sql::Row& parameters);

  Engine& engine_;
  sql::Connection& database_;
  const pipeline::Pipeline& pipeline_;
  const pipeline::Cdc& settings_;
  const TableShape& shape_;
  std::string tombstones_;
  std::vector<size_t> keys_and_sequence_;
};

}  // namespace filedge::dest
