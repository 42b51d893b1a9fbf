#include "dest/sql/sql_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crash_point.h"
#include "base/time.h"
#include "dest/kinds.h"
#include "dest/sql/cdc.h"
#include "format/rows/file_reader.h"

namespace filedge::dest {
namespace {

class SqlWriter : public Writer {
 public:
  explicit SqlWriter(const SqlTable& table)
      : table_(table), database_(table.engine.connection()), mode_(table.pipeline.write_mode) {}

  void start_try() override {
    staged_rows_.reset();
    transaction_.emplace(database_);
    if (is_ordered(mode_)) table_.ledger.lock_head();
    now_ = now_micros();
    rows_.emplace(table_.engine, table_.pipeline, table_.shape, now_);
  }

  void read(const delivery::Lookup& lookup, delivery::Known& known) override { table_.ledger.look_up(lookup, known); }

  bool has_row_in_common(const Load& load, const KnownFile& earlier) override {
    if (!staged_rows_) staged_rows_ = rows_->stage(load);
    return rows_->stage_repeats_rows_of(earlier);
  }

  void write_rows(Change& change) override {
    if (change.purpose == Change::Purpose::kErase) return rows_->erase(change);
    const RowSteps steps = row_steps(mode_, change.entries);
    rows_->delete_rows(steps);
    const std::vector<int64_t> counts = steps.merges ? merge(change.loads) : insert(change.loads);
    for (size_t i = 0; i < change.loads.size(); ++i) {
      LedgerEntry& entry = change.entry_of(*change.loads[i]);
      entry.row_count = counts[i];
      change.loads[i]->rows->fill_in(entry);
    }
    if (change.purpose == Change::Purpose::kLoad) crash_point("dest.rows_written");
  }

  // Workers that append write their rows side by side, and take turns only to look at the ledger once more and commit.
  bool is_behind() override {
    if (is_ordered(mode_) || !table_.pipeline.connector.kind->has_parallel_writers) return false;
    table_.ledger.lock_head();
    return true;
  }

  bool commit(const Change& change) override {
    table_.ledger.write(change, now_);
    if (change.purpose == Change::Purpose::kLoad) crash_point("dest.ledger_written");
    if (change.purpose == Change::Purpose::kUndo) crash_point("undo.deleting");
    if (change.purpose == Change::Purpose::kErase) crash_point("erase.deleting");
    transaction_->commit();
    if (change.purpose == Change::Purpose::kLoad) crash_point("dest.committed");
    if (change.purpose == Change::Purpose::kUndo) crash_point("undo.deleted");
    return true;
  }

 private:
  // Both return each File's row count.
  std::vector<int64_t> insert(const std::vector<const Load*>& loads) {
    if (!staged_rows_) return loads.empty() ? std::vector<int64_t>() : rows_->append(loads);
    if (!loads.empty()) expect_all_kept(rows_->insert_from(kStageTable, "true", loads[0]->hash), *staged_rows_);
    database_.execute(fmt::format("DROP TABLE {}", kStageTable));
    return {*staged_rows_};
  }

  std::vector<int64_t> merge(const std::vector<const Load*>& loads) {
    std::vector<int64_t> counts;
    for (const Load* load : loads) {
      counts.push_back(rows_->stage(*load));
      Cdc cdc(table_.engine, table_.pipeline, table_.shape);
      cdc.choose_winners(*load, table_.ledger, table_.taken_over);
      crash_point("dest.changes_staged");
      cdc.apply(*load, *rows_, {});
      cdc.drop_winners();
      database_.execute(fmt::format("DROP TABLE {}", kStageTable));
    }
    return counts;
  }

  const SqlTable& table_;
  sql::Connection& database_;
  pipeline::WriteMode mode_;
  std::optional<sql::Transaction> transaction_;
  int64_t now_ = 0;
  std::optional<RowWriter> rows_;
  std::optional<int64_t> staged_rows_;  // set once the first File is in kStageTable
};

// Writes the rows before the suspects at once, then the suspects in steps. Returns the first step refused.
std::optional<std::pair<RowRange, sql::Rejected>> rehearse(const SqlTable& table, const Change& change,
                                                           RowRange suspects) {
  constexpr int64_t kSteps = 64;
  const Load& load = *change.loads.at(0);
  const RowSteps steps = row_steps(table.pipeline.write_mode, change.entries);
  const sql::Transaction never_committed(table.engine.connection());
  table.engine.check_constraints_at_once();
  RowWriter writer(table.engine, table.pipeline, table.shape, now_micros());
  suspects.through = std::min(suspects.through, writer.stage(load));
  writer.delete_rows(steps);
  std::optional<Cdc> cdc;
  if (steps.merges)
    cdc.emplace(table.engine, table.pipeline, table.shape).choose_winners(load, table.ledger, table.taken_over);
  const auto write = [&](RowRange range) {
    if (cdc) return cdc->apply(load, writer, range);
    expect_all_kept(writer.insert_from(kStageTable, range.condition(), load.hash), range.through - range.after);
  };

  write({0, suspects.after});
  const int64_t step = (suspects.through - suspects.after + kSteps - 1) / kSteps;
  for (int64_t done = suspects.after; done < suspects.through; done += step) {
    const RowRange range{done, std::min(done + step, suspects.through)};
    try {
      write(range);
    } catch (const sql::Rejected& rejection) {
      return std::pair(range, rejection);
    }
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Writer> make_sql_writer(const SqlTable& table) { return std::make_unique<SqlWriter>(table); }

std::optional<std::pair<int64_t, sql::Rejected>> rehearse_to_find_rejected_row(const SqlTable& table,
                                                                               const Change& change) {
  try {
    for (RowRange suspects; !change.loads.empty();) {
      const auto failure = rows::until_read([&] { return rehearse(table, change, suspects); });
      if (!failure) break;
      suspects = failure->first;
      if (suspects.through == suspects.after + 1) return std::pair(suspects.through, failure->second);
    }
  } catch (const sql::Rejected&) {  // NOLINT(bugprone-empty-catch): then no row can be named
  }
  return std::nullopt;
}

}  // namespace filedge::dest
