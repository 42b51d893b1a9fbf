#include "dest/sqlite/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/file.h"
#include "base/sql/sqlite.h"
#include "base/sql/writable.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/sql/sql_backend.h"
#include "dest/sqlite/inserter.h"
#include "dest/sqlite/table_reader.h"
#include "dest/sqlite/write_behind.h"

namespace filedge::dest {
namespace {

using pipeline::TypeId;
using sql::quote_name;

// Decimals have no leading zeros, so the longer whole part is the larger. Their scale may have been widened.
int compare_decimals(void* /*context*/, int left_size, const void* left_data, int right_size, const void* right_data) {
  const auto parts = [](const void* data, int size) {
    const std::string_view text(static_cast<const char*>(data), size);
    const size_t point = std::min(text.find('.'), text.size());
    const std::string_view fraction = text.substr(point);
    return std::tuple(text.starts_with('-'), point, text.substr(0, point),
                      fraction.substr(0, fraction.find_last_not_of(".0") + 1));
  };
  const auto left = parts(left_data, left_size);
  const auto right = parts(right_data, right_size);
  const bool negative = std::get<0>(left);
  if (negative != std::get<0>(right)) return negative ? -1 : 1;
  const int magnitude = left == right ? 0 : left < right ? -1 : 1;
  return negative ? -magnitude : magnitude;
}

void respell_timestamp(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
  const std::optional<int64_t> micros = text ? parse_timestamp(text) : std::nullopt;
  if (!micros) return sqlite3_result_value(context, arguments[0]);
  char ours[kMaxTimestampChars];
  sqlite3_result_text(context, ours, static_cast<int>(write_timestamp(ours, *micros) - ours), SQLITE_TRANSIENT);
}

// SQLite stores by a column's affinity, so VARCHAR(20) is as good as TEXT. These are its rules.
std::string affinity_of(const std::string& declared) {
  const std::string type = ascii_lower(declared);
  const auto has = [&](const char* part) { return type.find(part) != std::string::npos; };
  if (has("int")) return "INTEGER";
  if (has("char") || has("clob") || has("text")) return "TEXT";
  if (!has("blob") && (has("real") || has("floa") || has("doub"))) return "REAL";
  return declared;
}

class SqliteEngine : public Engine {
 public:
  SqliteEngine(const std::string& path, std::string table, const sql::Options& options)
      : table_(std::move(table)),
        database_(path, options, [this](sqlite3* handle) { extend(handle); }, write_behind_vfs()) {}

  sql::Connection& connection() override { return database_; }
  bool database_exists() override { return path_exists(database_.path()); }
  void check_writable() override { sql::check_file_is_writable(database_.path()); }

  std::string table_key() override { return ascii_lower(table_); }
  std::string table() override { return quote_name(table_); }
  std::string own_table(const std::string& name) override { return quote_name(name); }

  std::vector<TableColumn> describe(const std::string& name) override {
    std::vector<TableColumn> columns;
    database_.run(
        "SELECT name, type, \"notnull\" AND dflt_value IS NULL AND NOT (pk AND type LIKE 'INTEGER') FROM "
        "pragma_table_info($1, 'main')",
        {name}, [&](const sql::Row& row) {
          columns.push_back({row[0].text(), affinity_of(row[1].text()), row[2].integer() != 0});
        });
    return columns;
  }

  std::vector<std::string> types_for(const pipeline::ColumnType& type) const override {
    if (type.id == TypeId::kInteger || type.id == TypeId::kBoolean) return {"INTEGER"};
    return {type.id == TypeId::kFloat ? "REAL" : "TEXT"};
  }

  bool has_exact_types() const override { return false; }

  // It is an integer, which becomes text. SQLite cannot change a column's type, so a new column takes its place.
  // Whatever may name the old one is made again, or SQLite would refuse, or leave a view with the column's name as its
  // value.
  std::vector<std::string> widening(const TableColumn& column, const pipeline::ColumnType& type) override {
    const std::string name = quote_name(column.name);
    const std::string narrow = quote_name("_filedge_narrow");
    const std::string places = type.scale > 0 ? " || '." + std::string(type.scale, '0') + "'" : "";
    std::vector<std::string> statements = {fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", table(), name, narrow),
                                           fmt::format("ALTER TABLE {} ADD COLUMN {} TEXT", table(), name),
                                           fmt::format("UPDATE {} SET {} = {}{}", table(), name, narrow, places),
                                           fmt::format("ALTER TABLE {} DROP COLUMN {}", table(), narrow)};
    const char* dependents =
        "SELECT upper(type), name, sql FROM sqlite_master WHERE type IN ('view', 'trigger') OR (type = 'index' AND "
        "tbl_name = $1 COLLATE NOCASE AND sql IS NOT NULL) ORDER BY type = 'trigger', rowid";
    for (const sql::Row& each : database_.query(dependents, {table_})) {
      statements.insert(statements.begin(), fmt::format("DROP {} {}", each[0].text(), quote_name(each[1].text())));
      statements.push_back(each[2].text());
    }
    return statements;
  }

  std::string create_row_id() override { return "INTEGER PRIMARY KEY"; }

  // Only where it is needed, because it also overrides the conflict clauses inside the user's triggers.
  std::string conflict_clause() override {
    const char* replaces =
        "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = $1 COLLATE NOCASE AND sql LIKE "
        "'%conflict%replace%'";
    return database_.query(replaces, {table_}).empty() ? "" : " OR ABORT";
  }

  int64_t insert(const Insertion& insertion) override {
    return inserter_.insert(database_, insertion, conflict_clause());
  }

  void scan(const TableQuery& query) override { read_table(database_, table_, query); }
  // A whole number is stored as an integer, which has no -0.
  bool rewrites(const std::string& type) const override { return type == "REAL"; }

  std::string comparable(const std::string& expression, const pipeline::ColumnType& type) const override {
    if (type.is_text()) return expression + " COLLATE BINARY";
    return type.id == TypeId::kDecimal ? expression + " COLLATE filedge_decimal" : expression;
  }

  std::optional<std::string> respelled(const std::string& expression, const pipeline::ColumnType& type) const override {
    if (type.id != TypeId::kTimestamp) return std::nullopt;
    return "filedge_timestamp(" + expression + ")";
  }

 private:
  void extend(sqlite3* handle) {
    inserter_.extend(handle);
    sqlite3_create_collation(handle, "filedge_decimal", SQLITE_UTF8, nullptr, compare_decimals);
    sqlite3_create_function(handle, "filedge_timestamp", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                            respell_timestamp, nullptr, nullptr);
    // Takes effect only in a new database. Larger pages mean fewer system calls.
    database_.execute("PRAGMA page_size = 32768");
  }

  std::string table_;
  SqliteInserter inserter_{table_};
  sql::Sqlite database_;
};

std::string file_of(const pipeline::Connector& connector) {
  if (auto path = sql::sqlite_path(address_in(connector, "url"))) return *path;
  throw ConfigError(connector.location, "write the url as sqlite:///orders.db, or sqlite:////data/orders.db.");
}

std::unique_ptr<Backend> open(const pipeline::Pipeline& pipeline, sql::Access access) {
  return make_sql_backend(pipeline, std::make_unique<SqliteEngine>(file_of(pipeline.connector), pipeline.dest_table,
                                                                   connection_options(pipeline, access)));
}

}  // namespace

const Kind kSqlite{.name = "sqlite",
                   .title = "SQLite",
                   .keys = {{"url"}},
                   .open = open,
                   .local_file = file_of,
                   .new_file = "dest.db",
                   .file_scheme = "sqlite:///",
                   .most_columns = 2'000,
                   .stores_nan = false};

}  // namespace filedge::dest
