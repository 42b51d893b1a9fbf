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

template <typename Spell>
std::string join_each(const std::vector<size_t>& positions, std::string_view separator, Spell spell) {
  std::vector<std::string> parts(positions.size());
  std::ranges::transform(positions, parts.begin(), spell);
  return join(parts, separator);
}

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
      tombstones_(engine.own_table(tombstone_name(engine))),
      keys_and_sequence_(settings_.keys) {
  keys_and_sequence_.insert(keys_and_sequence_.end(), settings_.sequence.begin(), settings_.sequence.end());
}

std::string Cdc::column(Side side, size_t position) const {
  if (side.table == kDestination) return side.prefix + sql::quote_name(shape_[position].name);
  if (side.table == kStaged) return fmt::format("{}c{}", side.prefix, position);
  // Not by position in `columns:`, which may be reordered while the tombstones last.
  const auto number = std::ranges::find(keys_and_sequence_, position) - keys_and_sequence_.begin();
  const auto key_count = std::ssize(settings_.keys);
  return number < key_count ? fmt::format("{}key_{}", side.prefix, number + 1)
                            : fmt::format("{}sequence_{}", side.prefix, number - key_count + 1);
}

std::string Cdc::list(Side side, const std::vector<size_t>& positions) const {
  return join_each(positions, ", ", [&](size_t position) { return column(side, position); });
}

std::string Cdc::same_key(Side left, Side right) const {
  return join_each(settings_.keys, " AND ", [&](size_t key) { return column(left, key) + " = " + column(right, key); });
}

std::string Cdc::sequence(Side side) const {
  const auto part = [&](size_t position) {
    std::string value = column(side, position);
    if (side.table == kDestination) value = engine_.respelled(value, type_of(position)).value_or(value);
    return engine_.comparable(value, type_of(position));
  };
  return "(" + join_each(settings_.sequence, ", ", part) + ")";
}

void Cdc::set_up(LedgerTables& ledger) {
  const std::string table_keys = keys({"", kDestination});
  const std::string repeats =
      fmt::format("SELECT count(*) FROM (SELECT 1 AS one FROM {0} GROUP BY {1} HAVING count(*) > 1) AS repeated",
                  engine_.table(), table_keys);
  if (const int64_t count = database_.query_value(repeats).integer(); count > 0) {
    throw repeated_keys_error(pipeline_, count, table_keys);
  }

  std::string definitions = join_each(keys_and_sequence_, ", ", [&](size_t position) {
    return fmt::format("{} {} NOT NULL", column({"", kTombstones}, position), engine_.types_for(type_of(position))[0]);
  });
  definitions += ", file_position BIGINT NOT NULL";
  if (engine_.is_row_store()) {
    definitions += ", PRIMARY KEY (" + keys({"", kTombstones}) + ")";
    create_index(engine_, "keys", table_keys);
  }
  database_.execute(fmt::format("CREATE TABLE {} ({})", tombstones_, definitions));
  ledger.set_cdc_signature(cdc_signature(pipeline_));
}

void Cdc::keep_latest_per_key() {
  const auto comparable = [&](size_t position) {
    return engine_.comparable(column({"", kStaged}, position), type_of(position));
  };
  const auto equals_next = [](size_t position) { return fmt::format("lead(c{0}) OVER w = c{0}", position); };
  database_.execute(fmt::format(
      "CREATE TEMP TABLE {} AS SELECT * FROM (SELECT *, row_number() OVER w AS _rank, ({}) AS _tied FROM {} "
      "WINDOW w AS (PARTITION BY {} ORDER BY {} DESC, _row DESC)) AS ranked WHERE _rank = 1",
      kWinners, join_each(settings_.sequence, " AND ", equals_next), kStageTable,
      join_each(settings_.keys, ", ", comparable), join_each(settings_.sequence, " DESC, ", comparable)));
  engine_.analyze(kWinners);
}

void Cdc::refuse_ties() {
  if (database_.query(fmt::format("SELECT 1 FROM {} WHERE _tied LIMIT 1", kWinners)).empty()) return;
  constexpr Side kWinner{"w.", kStaged};
  constexpr Side kOther{"s.", kStaged};

  std::vector<std::string> differences = {"s._operation <> w._operation"};
  for (size_t i = 0; i < pipeline_.reading.columns.size(); ++i) {
    differences.push_back(fmt::format("({}) IS DISTINCT FROM ({})", engine_.comparable(column(kOther, i), type_of(i)),
                                      engine_.comparable(column(kWinner, i), type_of(i))));
  }
  const auto as_text = [&](size_t key) { return "CAST(" + column(kWinner, key) + " AS TEXT)"; };
  // CASE, because a chain of ORs over a wide table would pass SQLite's limit on depth.
  const auto ties = database_.query(
      fmt::format("SELECT w._row, s._row, {} FROM {} AS w JOIN {} AS s ON {} WHERE w._tied AND {} = {} "
                  "AND CASE WHEN {} THEN true ELSE false END ORDER BY 1, 2 LIMIT 1",
                  join_each(settings_.keys, ", ", as_text), kWinners, kStageTable, same_key(kWinner, kOther),
                  sequence(kWinner), sequence(kOther), join(differences, " THEN true WHEN ")));
  if (!ties.empty()) throw tie_error(pipeline_, ties[0]);
}

// Only the rows that this File has a change for are touched.
void Cdc::respell_old_keys() {
  std::vector<std::string> assignments;
  std::vector<std::string> ours;
  for (const size_t key : settings_.keys) {
    const std::string name = column({"", kDestination}, key);
    const auto respelled = engine_.respelled(name, type_of(key));
    if (respelled) assignments.push_back(name + " = " + *respelled);
    ours.push_back(respelled.value_or(name));
  }
  if (assignments.empty()) return;
  database_.execute(fmt::format("UPDATE {0} SET {1} WHERE ({2}) <> ({3}) AND ({2}) IN (SELECT {4} FROM {5})",
                                engine_.table(), join(assignments, ", "), join(ours, ", "), keys({"", kDestination}),
                                keys({"", kStaged}), kWinners));
}

void Cdc::drop_losers(Side::Table rivals, const std::string& is_later_file, const sql::Row& parameters) {
  constexpr Side kWinner{"w.", kStaged};
  const Side rival{"r.", rivals};
  database_.execute(fmt::format("DELETE FROM {0} WHERE _row IN (SELECT w._row FROM {0} AS w JOIN {1} AS r ON {2} "
                                "WHERE {3} >= {4} AND ({3} > {4} OR {5}))",
                                kWinners, rivals == kTombstones ? tombstones_ : engine_.table(),
                                same_key(rival, kWinner), sequence(rival), sequence(kWinner), is_later_file),
                    parameters);
}

void Cdc::choose_winners(const Load& load, LedgerTables& ledger, bool taken_over) {
  keep_latest_per_key();
  if (!settings_.last_tie_wins) refuse_ties();
  if (taken_over) respell_old_keys();
  // A reload must not lose to its own earlier reading.
  if (load.generation > 1)
    database_.execute(fmt::format("DELETE FROM {} WHERE file_position = {}", tombstones_, load.position));

  sql::Row parameters;
  const std::string later_hashes = ledger.hashes_after(load.position, parameters);
  drop_losers(kDestination, fmt::format("r.{} IN ({})", pipeline::kHashColumn, later_hashes), parameters);
  drop_losers(kTombstones, fmt::format("r.file_position > {}", load.position), {});
}

void Cdc::apply(const Load& load, RowWriter& writer, RowRange range) {
  constexpr Side kChange{"s.", kStaged};
  const std::string deletes = fmt::format("s._operation = {} AND {}", kDelete, range.condition());
  const std::string upserts = fmt::format("s._operation <> {} AND {}", kDelete, range.condition());
  const auto delete_keys = [&](const std::string& table, Side::Table kind, const std::string& condition) {
    database_.execute(fmt::format("DELETE FROM {} WHERE ({}) IN (SELECT {} FROM {} AS s WHERE {})", table,
                                  keys({"", kind}), keys(kChange), kWinners, condition));
  };

  delete_keys(tombstones_, kTombstones, range.condition());
  database_.execute(fmt::format("INSERT INTO {} SELECT {}, {} FROM {} AS s WHERE {}", tombstones_,
                                list(kChange, keys_and_sequence_), load.position, kWinners, deletes));

  // An update in place keeps the row's `_id`, and spares the rows that refer to it.
  const bool in_place = engine_.is_row_store();
  delete_keys(engine_.table(), kDestination, in_place ? deletes : range.condition());
  const std::string paired = same_key({"t.", kDestination}, kChange);
  const std::string is_new = fmt::format(" AND NOT EXISTS (SELECT 1 FROM {} AS t WHERE {})", engine_.table(), paired);
  int64_t written = in_place ? writer.update_from(kWinners, upserts + " AND " + paired, load.hash) : 0;
  written += writer.insert_from(kWinners, upserts + (in_place ? is_new : ""), load.hash);
  expect_all_kept(
      written,
      database_.query_value(fmt::format("SELECT count(*) FROM {} AS s WHERE {}", kWinners, upserts)).integer());
}

void Cdc::drop_winners() { database_.execute(fmt::format("DROP TABLE {}", kWinners)); }

}  // namespace filedge::dest
