#include "dest/sql/row_writer.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "base/crash_point.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/protocol/common_rows.h"

namespace filedge::dest {
namespace {

constexpr pipeline::ColumnType kInteger{pipeline::TypeId::kInteger};

rows::Batch with_row_and_operation(const rows::Batch& batch) {
  std::vector<int64_t> numbers(batch.size);
  std::iota(numbers.begin(), numbers.end(), batch.first_row);
  std::vector<int64_t> operations(batch.size);
  for (size_t row = 0; batch.operations && row < batch.size; ++row) {
    operations[row] = static_cast<int64_t>(batch.operations[row]);
  }
  return with_integers(with_integers(batch, std::move(numbers)), std::move(operations));
}

}  // namespace

std::string RowRange::condition() const { return fmt::format("s._row > {} AND s._row <= {}", after, through); }

void expect_all_kept(int64_t kept, int64_t given) {
  if (kept < given) throw sql::Rejected("a trigger or an ON CONFLICT rule of the table would drop it");
}

void RowWriter::check_range(const rows::Batch& batch, size_t column) {
  const rows::ColumnView& values = batch.columns[column];
  for (size_t row = 0; row < batch.size; ++row) {
    if (values.is_null(row) || std::in_range<int32_t>(values.integer(row))) continue;
    std::string widen = join(engine_.retype_statements(shape_[column].name, engine_.types_for(kInteger)[0]), " ");
    widen.pop_back();
    throw DataError({.problem = "does not fit the table's 32-bit column",
                     .remedy = "Widen it: " + widen,
                     .row = batch.first_row + static_cast<int64_t>(row),
                     .column = pipeline_.reading.columns[column].source,
                     .value = std::to_string(values.integer(row))});
  }
}

std::optional<rows::Batch> RowWriter::next_batch(const Load& load) {
  throw_if_stop_requested();
  std::optional<rows::Batch> batch = load.rows->next();
  if (!batch) return std::nullopt;
  crash_point("dest.writing_rows");
  for (size_t column = 0; column < batch->columns.size(); ++column) {
    if (batch->columns[column].type == kInteger && engine_.holds_only_32_bits(shape_[column].type)) {
      check_range(*batch, column);
    }
  }
  return batch;
}

std::vector<int64_t> RowWriter::append(const std::vector<const Load*>& loads) {
  std::vector<std::string> hashes;
  for (const Load* load : loads) {
    load->rows->rewind();
    hashes.push_back(load->hash);
  }
  std::vector<int64_t> counts(loads.size());
  size_t current = 0;
  const auto next_piece = [&]() -> std::optional<FileBatch> {
    for (; current < loads.size(); ++current) {
      if (auto batch = next_batch(*loads[current])) {
        counts[current] += static_cast<int64_t>(batch->size);
        return FileBatch{std::move(*batch), loads[current]->hash};
      }
    }
    return std::nullopt;
  };
  const int64_t kept = engine_.insert({engine_.table(), shape_, ingested_at_, hashes, next_piece});
  if (current != loads.size()) throw std::logic_error("the database stopped reading before the last row");
  expect_all_kept(kept, std::reduce(counts.begin(), counts.end()));
  return counts;
}

int64_t RowWriter::stage(const Load& load) {
  Insertion insertion{.table = kStageTable};
  for (size_t i = 0; i < pipeline_.reading.columns.size(); ++i) {
    insertion.columns.push_back({fmt::format("c{}", i), shape_[i].type});
  }
  for (const char* name : {"_row", "_operation"}) insertion.columns.push_back({name, engine_.types_for(kInteger)[0]});

  std::vector<std::string> definitions;
  definitions.reserve(insertion.columns.size());
  for (const TableColumn& column : insertion.columns) definitions.push_back(column.name + " " + column.type);
  engine_.connection().execute(fmt::format("CREATE TEMP TABLE {} ({})", kStageTable, join(definitions, ", ")));

  load.rows->rewind();
  int64_t count = 0;
  insertion.next_piece = [&]() -> std::optional<FileBatch> {
    const std::optional<rows::Batch> batch = next_batch(load);
    if (!batch) return std::nullopt;
    count += static_cast<int64_t>(batch->size);
    return FileBatch{with_row_and_operation(*batch)};
  };
  const int64_t kept = engine_.insert(insertion);
  expect_all_kept(kept, count);
  engine_.analyze(kStageTable);
  return count;
}

std::string RowWriter::value_for(size_t column) const {
  const size_t declared = pipeline_.reading.columns.size();
  if (column < declared) return fmt::format("s.c{}", column);
  return fmt::format("CAST(${} AS {})", column - declared + 1, shape_[column].type);
}

int64_t RowWriter::insert_from(const std::string& staged, const std::string& condition, const std::string& hash) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (size_t column = 0; column < shape_.size(); ++column) {
    names.push_back(sql::quote_name(shape_[column].name));
    values.push_back(value_for(column));
  }
  return engine_.connection().execute(
      fmt::format("INSERT{} INTO {} ({}) SELECT {} FROM {} AS s WHERE {}", engine_.conflict_clause(), engine_.table(),
                  join(names, ", "), join(values, ", "), staged, condition),
      {hash, format_timestamp(ingested_at_)});
}

int64_t RowWriter::update_from(const std::string& staged, const std::string& condition, const std::string& hash) {
  std::vector<std::string> assignments;
  assignments.reserve(shape_.size());
  for (size_t column = 0; column < shape_.size(); ++column) {
    assignments.push_back(sql::quote_name(shape_[column].name) + " = " + value_for(column));
  }
  return engine_.connection().execute(
      fmt::format("UPDATE{} {} AS t SET {} FROM {} AS s WHERE {}", engine_.conflict_clause(), engine_.table(),
                  join(assignments, ", "), staged, condition),
      {hash, format_timestamp(ingested_at_)});
}

bool RowWriter::stage_repeats_rows_of(const KnownFile& earlier) {
  const std::vector<pipeline::Column>& columns = pipeline_.reading.columns;
  RowsToCompare staged{.from = kStageTable};
  RowsToCompare loaded{.from = fmt::format("{} WHERE {} = $1", engine_.table(), pipeline::kHashColumn)};
  for (size_t i = 0; i < columns.size(); ++i) {
    const pipeline::ColumnType type = columns[i].stored_type();
    const std::string name = sql::quote_name(shape_[i].name);
    staged.values.push_back(engine_.comparable(fmt::format("c{}", i), type));
    loaded.values.push_back(engine_.comparable(engine_.respelled(name, type).value_or(name), type));
  }
  return have_a_row_in_common(
      {staged, loaded}, pipeline_.reading, earlier,
      [&](const std::string& query, const auto& on_row) { engine_.connection().run(query, {earlier.hash}, on_row); });
}

void RowWriter::delete_rows(const RowSteps& steps) {
  if (!steps.deletes_all && steps.deleted.empty()) return;
  // Not TRUNCATE: readers must keep seeing the old rows until the commit.
  std::string statement = "DELETE FROM " + engine_.table();
  sql::Row parameters;
  if (!steps.deletes_all) {
    statement += fmt::format(" WHERE {} IN ({})", pipeline::kHashColumn,
                             sql::add_parameters(parameters, {steps.deleted.begin(), steps.deleted.end()}));
  }
  engine_.connection().execute(statement, parameters);
  crash_point("dest.old_rows_deleted");
}

void RowWriter::erase(const Change& change) {
  stage(*change.loads.at(0));
  std::vector<std::string> live;
  std::vector<std::string> staged;
  for (const size_t column : change.matched_columns) {
    const pipeline::ColumnType type = pipeline_.reading.columns[column].stored_type();
    const std::string name = sql::quote_name(shape_[column].name);
    live.push_back(engine_.comparable(engine_.respelled(name, type).value_or(name), type));
    staged.push_back(fmt::format("c{}", column));
  }
  sql::Row hashes;
  for (const KnownFile& file : change.entries) hashes.emplace_back(file.hash);
  sql::Row parameters;
  const std::string statement = fmt::format(
      "DELETE FROM {} WHERE {} IN ({}) AND ({}) IN (SELECT {} FROM {} AS s)", engine_.table(), pipeline::kHashColumn,
      sql::add_parameters(parameters, hashes), join(live, ", "), "s." + join(staged, ", s."), kStageTable);
  if (const int64_t deleted = engine_.connection().execute(statement, parameters); deleted != change.matching_rows)
    throw sql::Rejected(
        fmt::format("it would delete {}, where {} match", count_of(deleted, "row"), change.matching_rows));
  engine_.connection().execute(fmt::format("DROP TABLE {}", kStageTable));
}

}  // namespace filedge::dest
