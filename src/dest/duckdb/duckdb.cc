#include "dest/duckdb/duckdb.h"

#include <fmt/format.h>

#include <utility>

#include "base/file.h"
#include "base/json.h"
#include "base/sql/writable.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/duckdb/duckdb_connection.h"
#include "dest/duckdb/row_groups.h"
#include "dest/protocol/stage.h"
#include "dest/sql/sql_backend.h"
#include "dest/sql/table.h"
#include "dest/table_name.h"

namespace filedge::dest {
namespace {

using pipeline::TypeId;

class DuckDbEngine : public Engine {
 public:
  DuckDbEngine(const std::string& path, const pipeline::Pipeline& pipeline, sql::Access access)
      : name_(TableName::parse(pipeline.dest_table)),
        database_(path, connection_options(pipeline, access), !pipeline.reading.keys.empty()) {
    if (name_.schema.empty()) name_.schema = "main";
  }

  sql::Connection& connection() override { return database_; }
  bool database_exists() override { return path_exists(database_.path()); }
  void check_writable() override { sql::check_file_is_writable(database_.path()); }

  std::string table_key() override { return ascii_lower(name_.table); }
  std::string table() override { return own_table(name_.table); }

  // With the catalog, because a schema that is named like the file would be ambiguous.
  std::string own_table(const std::string& name) override {
    if (name_.schema == "main") return sql::quote_name(name);
    if (catalog_.empty()) catalog_ = database_.query_value("SELECT current_database()").text();
    return sql::quote_name(catalog_) + "." + TableName{name_.schema, name}.to_sql();
  }

  std::vector<TableColumn> describe(const std::string& name) override {
    const sql::Row table = {name_.schema, name};
    // duckdb_columns() would first build every system view.
    if (database_
            .query("SELECT 1 FROM duckdb_tables() WHERE database_name = current_database() "
                   "AND lower(schema_name) = lower($1) AND lower(table_name) = lower($2)",
                   table)
            .empty()) {
      return {};
    }
    std::vector<TableColumn> columns;
    database_.run("DESCRIBE " + own_table(name), {}, [&](const sql::Row& row) {
      columns.push_back({row[0].text(), row[1].text(), row[2].text() == "NO" && row[4].is_null()});
    });
    return columns;
  }

  std::vector<std::string> types_for(const pipeline::ColumnType& type) const override {
    switch (type.id) {
      case TypeId::kString: return {"VARCHAR"};
      case TypeId::kInteger: return {"BIGINT", "INTEGER"};
      case TypeId::kFloat: return {"DOUBLE"};
      case TypeId::kDecimal: return {fmt::format("DECIMAL({},{})", type.precision, type.scale)};
      case TypeId::kBoolean: return {"BOOLEAN"};
      case TypeId::kDate: return {"DATE"};
      case TypeId::kTimestamp: return {"TIMESTAMP", "TIMESTAMP WITH TIME ZONE"};
      case TypeId::kJson: return {"JSON", "VARCHAR"};
    }
    return {};
  }

  std::string create_row_id() override {
    const std::string sequence = own_table(derived_name(*this, "id"));
    database_.execute("CREATE SEQUENCE IF NOT EXISTS " + sequence);
    return fmt::format("BIGINT PRIMARY KEY DEFAULT nextval('{}')", join(split(sequence, '\''), "''"));
  }

  void begin_setup() override {
    if (name_.schema != "main") database_.execute("CREATE SCHEMA IF NOT EXISTS " + sql::quote_name(name_.schema));
  }

  std::optional<std::string> selecting_at_once(const std::vector<sql::Row>& rows, sql::Row& parameters) override {
    Json cells = Json::array();
    for (const sql::Row& row : rows) {
      Json& list = cells.emplace_back(Json::array());
      for (const sql::Value& value : row) list.push_back(json_or_null(value.optional_text()));
    }
    std::vector<std::string> columns;
    for (size_t i = 1; i <= rows.at(0).size(); ++i) columns.push_back(fmt::format("r[{}]", i));
    return fmt::format(R"(SELECT {} FROM (SELECT unnest(from_json({}, '[["VARCHAR"]]')) AS r))", join(columns, ", "),
                       sql::add_parameters(parameters, {dump_json(cells)}));
  }

  // DuckDB's appender compresses on one thread; INSERT … SELECT from the batches can use every core.
  int64_t insert(const Insertion& insertion) override {
    std::optional<FileBatch> first = insertion.next_piece();
    if (!first) return 0;
    BatchFeed feed;
    for (size_t i = 0; i < insertion.data_column_count(); ++i) {
      feed.fields.push_back(
          {fmt::format("c{}", i), first->batch.columns[i].type, insertion.columns[i].type.ends_with("ZONE")});
    }
    feed.fields.push_back({"file", {TypeId::kInteger}});

    const int64_t threads = database_.limit_threads(row_groups_at_once(first->batch, insertion.hashes.size()));
    int64_t file = 0;
    const NextBatch next = [&]() -> std::optional<rows::Batch> {
      const std::optional<FileBatch> piece = first ? std::exchange(first, std::nullopt) : insertion.next_piece();
      if (!piece) return std::nullopt;
      while (insertion.ingested_at && insertion.hashes[file] != piece->hash) ++file;
      return with_integers(piece->batch, std::vector<int64_t>(piece->batch.size, file));
    };
    feed.next_batch = threads > 1 ? in_row_groups(next, threads) : in_short_batches(next);

    sql::Row parameters;
    std::string provenance;
    if (insertion.ingested_at) {
      const std::string list = sql::add_parameters(parameters, {join(insertion.hashes, ",")});
      const std::string time = sql::add_parameters(parameters, {format_timestamp(*insertion.ingested_at)});
      provenance = fmt::format(", {}, CAST({} AS {})",
                               insertion.hashes.size() == 1 ? list : "string_split(" + list + ", ',')[file + 1]", time,
                               insertion.columns.back().type);
    }
    const int64_t inserted = database_.execute_from(fmt::format("INSERT INTO {} ({}) SELECT * EXCLUDE (file){}",
                                                                insertion.table, insertion.column_list(), provenance),
                                                    parameters, std::move(feed));
    database_.limit_threads(INT64_MAX);
    return inserted;
  }

  Selected select(const TableColumn& column) const override {
    const std::string name = sql::quote_name(column.name);
    if (column.type == "DATE" || column.type.starts_with("TIMESTAMP"))
      return {fmt::format("CASE WHEN isinf({0}) THEN {1} ELSE epoch_us({0}) END", name, INT64_MAX), true};
    return {column.type == "BIGINT" ? name : "CAST(" + name + " AS VARCHAR)"};
  }

  // Its compression takes equal numbers for the same.
  bool rewrites(const std::string& type) const override { return type == "DOUBLE"; }

  bool is_row_store() const override { return false; }

 private:
  TableName name_;
  std::string catalog_;
  DuckDbConnection database_;
};

std::string file_of(const pipeline::Connector& connector) {
  std::string path = address_in(connector, "path");
  if (path.starts_with(":memory:") || path.starts_with("md:") || path.find("://") != std::string::npos) {
    throw ConfigError(connector.location, "the path must name a local file, such as orders.duckdb.");
  }
  return path;
}

std::unique_ptr<Backend> open(const pipeline::Pipeline& pipeline, sql::Access access) {
  return make_sql_backend(pipeline, std::make_unique<DuckDbEngine>(file_of(pipeline.connector), pipeline, access));
}

}  // namespace

const Kind kDuckDb{.name = "duckdb",
                   .title = "DuckDB",
                   .keys = {{"path"}},
                   .open = open,
                   .local_file = file_of,
                   .new_file = "dest.duckdb",
                   // Less than a row group goes through the log, and is written again at the next checkpoint.
                   .group_scale = 4,
                   .largest_grouped_file = 32 << 20};

}  // namespace filedge::dest
