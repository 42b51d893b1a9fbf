#include "dest/sql/cdc.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dest/protocol/schema_guard.h"

namespace filedge::dest {
namespace {

constexpr const char* kWinners = "_filedge_winners";
constexpr int kDelete = static_cast<int>(rows::Operation::kDelete);

std::string tombstone_name(Engine& engine) { return derived_name(engine, "deleted"); }

}  // namespace

bool guard_tombstones(Engine& engine, const pipeline::Pipeline& pipeline, const Head& head) {
  if (engine.describe(tombstone_name(engine)).empty()) return false;
  guard_cdc_signature(pipeline, head.cdc_signature, engine.own_table(tombstone_name(engine)));
  return true;
}

void drop_tombstones(Engine& engine) {
  engine.connection().execute("DROP TABLE IF EXISTS " + engine.own_table(tombstone_name(engine)));
}

Cdc::Cdc(Engine& engine, const pipeline::Pipeline& pipeline, const TableShape& shape)
    : engine_(engine),
      database_(engine.connection()),
      pipeline_(pipeline),
      settings_(*pipeline.reading.cdc),
      shape_(shape),
      tombstones_(engine.own_table(tombstone_name(engine))) {}

Side Cdc::live(const char* prefix) const {
  return side_of(settings_, [&](size_t position) { return prefix + sql::quote_name(shape_[position].name); });
}

Comparable Cdc::comparable() const {
  return [this](size_t position, const std::string& value) { return engine_.comparable(value, type_of(position)); };
}

std::string Cdc::sequence(const Side& side) const {
  return "(" + join(compared(settings_, side, comparable()).sequence, ", ") + ")";
}

void Cdc::set_up(LedgerTables& ledger) {
  const Texts keys = live("").keys;
  if (const int64_t count = database_.query_value(counting_repeated_keys(engine_.table(), keys)).integer(); count > 0) {
    throw repeated_keys_error(pipeline_, count);
  }
  const auto type = [&](size_t position) { return engine_.types_for(type_of(position))[0] + " NOT NULL"; };
  std::string definitions = tombstone_definitions(settings_, type) + ", file_position BIGINT NOT NULL";
  if (engine_.is_row_store()) {
    definitions += ", PRIMARY KEY (" + join(tombstone_side(settings_).keys, ", ") + ")";
    create_index(engine_, "keys", join(keys, ", "));
  }
  database_.execute(fmt::format("CREATE TABLE {} ({})", tombstones_, definitions));
  ledger.set_cdc_signature(cdc_signature(pipeline_));
}

void Cdc::keep_latest_per_key() {
  const Side order = compared(settings_, staged_side(settings_, ""), comparable());
  const Side next = side_of(settings_, [](size_t position) { return fmt::format("lead(c{}) OVER w", position); });
  database_.execute(fmt::format(
      "CREATE TEMP TABLE {} AS SELECT * FROM (SELECT *, row_number() OVER w AS _rank, ({}) AS _tied FROM {} "
      "WINDOW w AS (PARTITION BY {} ORDER BY {} DESC, _row DESC)) AS ranked WHERE _rank = 1",
      kWinners, pairs(next.sequence, staged_side(settings_, "").sequence), kStageTable, join(order.keys, ", "),
      join(order.sequence, " DESC, ")));
  engine_.analyze(kWinners);
}

void Cdc::refuse_ties() {
  if (database_.query(fmt::format("SELECT 1 FROM {} WHERE _tied LIMIT 1", kWinners)).empty()) return;
  const TieSearch search{kWinners, kStageTable, "w._tied", "_row", "_operation", "TEXT"};
  const auto ties = database_.query(finding_tie(pipeline_.reading, search, comparable()));
  if (!ties.empty()) throw tie_error(pipeline_, ties[0]);
}

// Only the rows that this File has a change for are touched.
void Cdc::respell_old_keys() {
  const Texts keys = live("").keys;
  Texts assignments;
  Texts ours;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto respelled = engine_.respelled(keys[i], type_of(settings_.keys[i]));
    if (respelled) assignments.push_back(keys[i] + " = " + *respelled);
    ours.push_back(respelled.value_or(keys[i]));
  }
  if (assignments.empty()) return;
  database_.execute(fmt::format("UPDATE {0} SET {1} WHERE ({2}) <> ({3}) AND ({2}) IN (SELECT {4} FROM {5})",
                                engine_.table(), join(assignments, ", "), join(ours, ", "), join(keys, ", "),
                                join(staged_side(settings_, "").keys, ", "), kWinners));
}

void Cdc::drop_losers(const std::string& rivals, const Side& rival, const std::string& is_later_file,
                      const sql::Row& parameters) {
  const Side winner = staged_side(settings_, "w.");
  database_.execute(
      fmt::format("DELETE FROM {0} WHERE _row IN (SELECT w._row FROM {0} AS w JOIN {1} AS r ON {2} "
                  "WHERE {3} >= {4} AND ({3} > {4} OR {5}))",
                  kWinners, rivals, pairs(rival.keys, winner.keys), sequence(rival), sequence(winner), is_later_file),
      parameters);
}

void Cdc::choose_winners(const Load& load, LedgerTables& ledger, bool taken_over) {
  keep_latest_per_key();
  if (!settings_.last_tie_wins) refuse_ties();
  if (taken_over) respell_old_keys();
  // A reload must not lose to its own earlier reading.
  if (load.generation > 1)
    database_.execute(fmt::format("DELETE FROM {} WHERE file_position = {}", tombstones_, load.position));

  Side row = live("r.");
  std::ranges::transform(settings_.sequence, row.sequence, row.sequence.begin(), [&](size_t at, const auto& value) {
    return engine_.respelled(value, type_of(at)).value_or(value);
  });
  sql::Row parameters;
  const std::string later_hashes = ledger.hashes_after(load.position, parameters);
  drop_losers(engine_.table(), row, fmt::format("r.{} IN ({})", pipeline::kHashColumn, later_hashes), parameters);
  drop_losers(tombstones_, tombstone_side(settings_, "r."), fmt::format("r.file_position > {}", load.position), {});
}

void Cdc::apply(const Load& load, RowWriter& writer, RowRange range) {
  const Side change = staged_side(settings_, "s.");
  const std::string deletes = fmt::format("s._operation = {} AND {}", kDelete, range.condition());
  const std::string upserts = fmt::format("s._operation <> {} AND {}", kDelete, range.condition());
  const auto delete_keys = [&](const std::string& table, const Side& side, const std::string& condition) {
    database_.execute(fmt::format("DELETE FROM {} WHERE ({}) IN (SELECT {} FROM {} AS s WHERE {})", table,
                                  join(side.keys, ", "), join(change.keys, ", "), kWinners, condition));
  };
  delete_keys(tombstones_, tombstone_side(settings_), range.condition());
  database_.execute(fmt::format("INSERT INTO {} SELECT {}, {} FROM {} AS s WHERE {}", tombstones_,
                                join(plus(change.keys, change.sequence), ", "), load.position, kWinners, deletes));

  // An update in place keeps the row's `_id`, and spares the rows that refer to it.
  const bool in_place = engine_.is_row_store();
  delete_keys(engine_.table(), live(""), in_place ? deletes : range.condition());
  const std::string paired = pairs(live("t.").keys, change.keys);
  const std::string is_new = fmt::format(" AND NOT EXISTS (SELECT 1 FROM {} AS t WHERE {})", engine_.table(), paired);
  int64_t written = in_place ? writer.update_from(kWinners, upserts + " AND " + paired, load.hash) : 0;
  written += writer.insert_from(kWinners, upserts + (in_place ? is_new : ""), load.hash);
  expect_all_kept(
      written,
      database_.query_value(fmt::format("SELECT count(*) FROM {} AS s WHERE {}", kWinners, upserts)).integer());
}

void Cdc::drop_winners() { database_.execute(fmt::format("DROP TABLE {}", kWinners)); }

}  // namespace filedge::dest
