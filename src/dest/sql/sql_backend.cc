#include "dest/sql/sql_backend.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "dest/sql/cdc.h"
#include "dest/sql/sql_census.h"
#include "dest/sql/sql_writer.h"

namespace filedge::dest {
namespace {

class SqlBackend : public Backend {
 public:
  SqlBackend(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine)
      : pipeline_(pipeline),
        engine_(std::move(engine)),
        database_(engine_->connection()),
        ledger_(*engine_),
        table_{pipeline, *engine_, ledger_} {}

  bool check() override { return look().shape.has_value(); }
  void check_writable() override { engine_->check_writable(); }
  Ledger ledger() override { return has_ledger() ? ledger_.read() : Ledger(); }
  Census census(const Scan* scan) override {
    return has_ledger() ? take_census(*engine_, ledger_, pipeline_, scan) : Census();
  }

  TableStatus prepare() override {
    Findings found = look();
    if (!found.shape || !found.head || !found.head->is_of_current_format ||
        found.has_tombstones != pipeline_.reading.cdc.has_value()) {
      found = set_up();
    }
    table_.shape = *found.shape;
    table_.taken_over = found.head->taken_over;
    TableStatus status{table_.taken_over, found.head->file, engine_->table()};
    for (const TableColumn& column : table_.shape) status.are_rewritten.push_back(engine_->rewrites(column.type));
    return status;
  }

  delivery::Known look_up(const delivery::Lookup& lookup) override {
    delivery::Known known;
    ledger_.look_up(lookup, known);
    return known;
  }

  std::optional<std::string> any_value(size_t column) override {
    return database_
        .query_value(fmt::format("SELECT CAST({0} AS TEXT) FROM {1} WHERE {0} IS NOT NULL LIMIT 1",
                                 sql::quote_name(table_.shape[column].name), engine_->table()))
        .optional_text();
  }

  bool has_lost_its_rows(const std::optional<std::string>& hash) override {
    std::optional<sql::Transaction> bounds_the_wait;
    if (engine_->limits_waits_only_in_transactions()) bounds_the_wait.emplace(database_);
    return ledger_.has_rows_but_table_has_none(hash);
  }

  std::unique_ptr<Writer> writer() override { return make_sql_writer(table_); }

  std::optional<std::pair<int64_t, sql::Rejected>> find_rejected_row(const Change& change) override {
    return rehearse_to_find_rejected_row(table_, change);
  }

 private:
  struct Findings {
    std::optional<TableShape> shape;
    std::optional<Head> head;
    bool has_tombstones = false;
  };

  Findings look() {
    if (!engine_->database_exists()) return {};
    Findings found{guard_table(*engine_, pipeline_), ledger_.head()};
    found.has_tombstones = found.shape && found.head && guard_tombstones(*engine_, pipeline_, *found.head);
    return found;
  }

  bool has_ledger() {
    if (!table_.shape.empty()) return true;
    return engine_->database_exists() && !engine_->describe(engine_->table_key()).empty() && ledger_.head();
  }

  Findings set_up() {
    sql::Transaction transaction(database_);
    engine_->begin_setup();
    const Findings found = look();
    if (!found.shape) create_table(*engine_, pipeline_);
    if (!found.shape || !found.head) {
      drop_tombstones(*engine_);
      ledger_.start(/*taken_over=*/found.shape.has_value());
    } else if (!found.head->is_of_current_format) {
      ledger_.migrate();
    }
    if (pipeline_.reading.cdc && !found.has_tombstones) {
      Cdc(*engine_, pipeline_, *guard_table(*engine_, pipeline_)).set_up(ledger_);
    }
    Findings result = look();
    crash_point("dest.setting_up");
    transaction.commit();
    crash_point("dest.set_up");
    return result;
  }

  const pipeline::Pipeline& pipeline_;
  std::unique_ptr<Engine> engine_;
  sql::Connection& database_;
  LedgerTables ledger_;
  SqlTable table_;  // without a shape until prepared
};

}  // namespace

sql::Options connection_options(const pipeline::Pipeline& pipeline, sql::Access access) {
  return {.role = "Destination",
          .access = access,
          .lock_timeout_seconds = pipeline.lock_timeout_seconds,
          .interruptible = true};
}

std::unique_ptr<Backend> make_sql_backend(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine) {
  return std::make_unique<SqlBackend>(pipeline, std::move(engine));
}

}  // namespace filedge::dest
