#include "ingest/migrate/migration.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/crash_point.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/delivery/facts.h"
#include "dest/protocol/merge.h"
#include "ingest/load/memory.h"

namespace filedge::ingest {
namespace {

using delivery::kMigrationsFact;

std::vector<std::string> statements_of(const std::vector<dest::ColumnDifference>& steps) {
  std::vector<std::string> statements;
  for (const dest::ColumnDifference& step : steps) statements = dest::plus(std::move(statements), step.statements);
  return statements;
}

}  // namespace

Migration::Migration(const pipeline::Pipeline& pipeline, const std::vector<dest::Rename>& renames, sql::Access access)
    : pipeline_(pipeline),
      connector_(pipeline, access),
      table_(connector_.inspect({kMigrationsFact})),
      recorded_(dest::Migrations::in(table_.facts)) {
  if (!has_table()) return;
  std::vector<dest::TableColumn> columns = table_.columns;
  plan_renames(renames, columns);
  // Columns are widened before they are renamed, because those statements may repeat what the database has now.
  dest::GuardRules rules = table_.rules;
  rules.widen = [&](dest::TableColumn column, const pipeline::ColumnType& type) {
    column.name =
        table_.columns[std::ranges::find(columns, column.name, &dest::TableColumn::name) - columns.begin()].name;
    return table_.rules.widen(column, type);
  };
  std::vector<dest::ColumnDifference> differences = compare_columns(columns, pipeline, rules);
  const auto is_step = [](const dest::ColumnDifference& each) { return !each.statements.empty(); };
  std::ranges::copy_if(differences, std::back_inserter(steps_), is_step);
  std::ranges::stable_partition(steps_, [](const auto& step) { return step.description.starts_with('~'); });
  std::erase_if(differences, is_step);
  if (std::ranges::any_of(differences, &dest::ColumnDifference::stops_a_run)) throw schema_error(differences, pipeline);
  check_keys_keep_their_types();
}

// Gives `columns` their new names.
void Migration::plan_renames(const std::vector<dest::Rename>& wanted, std::vector<dest::TableColumn>& columns) {
  const dest::GuardRules& rules = table_.rules;
  const auto find = [&](const std::string& name) {
    return std::ranges::find_if(columns, [&](const auto& each) { return rules.is_same_name(each.name, name); });
  };
  std::ranges::copy_if(recorded_.renames, std::back_inserter(renames_),
                       [&](const dest::Rename& each) { return was_cut_short() && each.time == recorded_.time; });
  for (const dest::Rename& rename : wanted) {
    const auto refuse = [&](const std::string& why) {
      throw ConfigError(fmt::format("--rename {}={}: {}", printable(rename.from), printable(rename.to), why));
    };
    const auto is_it = [&](const dest::Rename& each) {
      return rules.is_same_name(each.from, rename.from) && rules.is_same_name(each.to, rename.to);
    };
    const auto shares_a_name = [&](const dest::Rename& each) {
      return std::ranges::any_of(std::array{each.from, each.to}, [&](const std::string& name) {
        return rules.is_same_name(name, rename.from) || rules.is_same_name(name, rename.to);
      });
    };
    const bool has_old = find(rename.from) != columns.end();
    const bool has_new = find(rename.to) != columns.end();
    if (std::ranges::any_of(renames_, is_it) || (has_new && std::ranges::any_of(recorded_.renames, is_it))) continue;
    if (!pipeline_.reading.position_of(rename.to))
      refuse(fmt::format("{} has no column with the dest {}.", pipeline_.file, quote(rename.to)));
    if (std::ranges::count(std::array{pipeline::kHashColumn, pipeline::kIngestedAtColumn, pipeline::kRowIdColumn},
                           ascii_lower(rename.from)) > 0)
      refuse("Filedge's own columns keep their names.");
    if (std::ranges::any_of(renames_, shares_a_name))
      refuse("another rename has one of these names. Migrate in two steps.");
    if (has_old && has_new) refuse(fmt::format("the table already has a column {}.", quote(rename.to)));
    // With only the new one, someone has renamed it by hand, and the ledger has yet to hear of it.
    if (!has_old && !has_new) refuse(fmt::format("the table has no column {}.", quote(rename.from)));
    renames_.push_back({rename.from, pipeline_.reading.columns[*pipeline_.reading.position_of(rename.to)].dest});
    if (!has_old)
      steps_.push_back(
          {fmt::format("> {} is now {}, and the ledger does not know it", quote(rename.from), quote(rename.to))});
  }
  for (const dest::Rename& rename : renames_) {
    const auto column = find(rename.from);
    if (column == columns.end() || find(rename.to) != columns.end()) continue;
    steps_.push_back({fmt::format("> {} is to be {}", quote(column->name), quote(rename.to)),
                      rules.rename(column->name, rename.to)});
    column->name = rename.to;
  }
}

// The KeyTable and the proofs compare keys as they were stored.
void Migration::check_keys_keep_their_types() const {
  if (!table_.key_table || table_.key_table->signature == dest::key_signature(pipeline_)) return;
  pipeline::Pipeline before = pipeline_;
  for (const dest::Rename& rename : renames_) {
    if (const auto position = pipeline_.reading.position_of(rename.to))
      before.reading.columns[*position].dest = rename.from;
  }
  if (ascii_lower(dest::key_signature(before)) != ascii_lower(table_.key_table->signature))
    dest::guard_key_table(before, *table_.key_table);
}

void Migration::record_start() {
  connector_.prepare_ledger();
  dest::Migrations next = recorded_;
  if (was_cut_short()) {
    std::erase_if(next.renames, [&](const dest::Rename& each) { return each.time == next.time; });
  } else {
    next.time = std::max(now_micros(), recorded_.time + 1);
  }
  next.is_unfinished = true;
  for (const dest::Rename& rename : renames_) next.renames.push_back({rename.from, rename.to, next.time});
  connector_.change_facts({{.facts = {kMigrationsFact}}, [&](const delivery::Known& known) -> dest::Facts {
                             const std::string found = dest::Migrations::in(known.facts).to_text();
                             if (found != recorded_.to_text() && found != next.to_text())
                               throw ConfigError("another migration of this table has just begun. Try again.");
                             return {{kMigrationsFact, next.to_text()}};
                           }});
  recorded_ = next;
}

void Migration::alter() {
  const auto give_up = [&](const std::exception& error) {
    const auto columns = connector_.inspect({}).columns;
    const bool is_untouched = std::ranges::equal(columns, table_.columns, [](const auto& left, const auto& right) {
      return left.name == right.name && left.type == right.type;
    });
    // The old pipeline can then go on loading.
    if (is_untouched && table_.has_ledger) {
      connector_.change_facts({{.facts = {kMigrationsFact}}, [&](const delivery::Known& /*known*/) -> dest::Facts {
                                 return {{kMigrationsFact, dest::Migrations::in(table_.facts).to_text()}};
                               }});
    }
    return ConfigError(
        fmt::format("the table could not be altered: {}\n{} If a view or an index is in the way, drop it, migrate, and "
                    "create it again.",
                    printable(error.what()), is_untouched ? "It is as it was." : "Repeat the migration to finish it."));
  };
  try {
    connector_.alter(statements_of(steps_));
  } catch (const sql::Rejected& rejection) {
    throw give_up(rejection);
  } catch (const Unavailable& failure) {
    throw give_up(failure);
  }
}

void Migration::record_end() {
  dest::FactChange renamed = renaming(pipeline_, renames_);
  renamed.lookup.facts.emplace_back(kMigrationsFact);
  recorded_.is_unfinished = false;
  connector_.change_facts({renamed.lookup, [&](const delivery::Known& known) -> dest::Facts {
                             if (!dest::Migrations::in(known.facts).is_unfinished) return {};
                             dest::Facts facts = renamed.facts(known);
                             facts[kMigrationsFact] = recorded_.to_text();
                             return facts;
                           }});
}

void Migration::carry_out(audit::Database& database, const std::string& reason) {
  const auto record = [&](const char* kind, const std::string& detail) {
    database.write([&](const audit::Writer& writer) {
      writer.add_event({.pipeline = pipeline_.name, .kind = kind, .detail = detail});
    });
  };
  if (!steps_.empty() || was_cut_short()) {
    if (!steps_.empty()) record("migrate_requested", storable(reason + ": " + join(statements_of(steps_), "; ")));
    crash_point("migrate.requested");
    if (table_.has_ledger) record_start();
    crash_point("migrate.started");
    try {
      alter();
    } catch (const ConfigError& error) {
      record("migrate_failed", storable(error.what()));
      throw;
    }
    crash_point("migrate.altered");
    if (table_.has_ledger) record_end();
    crash_point("migrate.ended");
  }
  const std::vector<sql::Row> last = database.query_if_current(
      "SELECT kind, detail FROM etl_file_events WHERE pipeline = $1 AND content_hash IS NULL AND kind IN "
      "('migrate_requested', 'migrate_failed', 'migrated') ORDER BY id DESC LIMIT 1",
      {pipeline_.name});
  if (!last.empty() && last[0][0].text() == "migrate_requested") record("migrated", last[0][1].text());
}

}  // namespace filedge::ingest
