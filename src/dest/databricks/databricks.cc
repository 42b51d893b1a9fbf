#include "dest/databricks/databricks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dest/databricks/dialect.h"
#include "dest/databricks/intents.h"
#include "dest/databricks/staging_area.h"
#include "dest/databricks/statements.h"
#include "dest/warehouse/warehouse_backend.h"

namespace filedge::dest::databricks {
namespace {

// As Dialect::types_for spells it.
std::string normalized(std::string type) {
  std::erase(type, ' ');
  std::ranges::transform(type, type.begin(),
                         [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
  return type == "STRINGCOLLATEUTF8_BINARY" ? "STRING" : type;
}

class Databricks : public warehouse::Service {
 public:
  Databricks(const pipeline::Pipeline& pipeline, const warehouse::Dialect& dialect, sql::Access access)
      : dialect_(dialect),
        api_(pipeline),
        statements_(api_, pipeline.connector),
        area_(api_, pipeline.connector, dialect.table(dialect.table_key())) {
    // A run hears of a missing staging location before it touches a File.
    if (access == sql::Access::kCreate) area_.folder();
  }

  std::vector<TableColumn> describe(const std::string& name) override {
    try {
      std::vector<TableColumn> columns = statements_.run("SELECT * FROM " + dialect_.table(name) + " LIMIT 0");
      for (TableColumn& column : columns) column.type = normalized(column.type);
      return columns;
    } catch (const warehouse::NoSuchTable&) {
      return {};
    }
  }

  void for_each_row(const std::string& statement, const sql::Connection::RowHandler& on_row) override {
    statements_.run(statement, on_row);
  }
  void execute(const std::string& statement) override { statements_.run(statement); }

  // The first column is num_affected_rows.
  bool changes_rows(const std::string& statement) override {
    const std::vector<sql::Row> counts = query(statement);
    return !counts.empty() && counts[0].at(0).integer() > 0;
  }

  // Databricks has no dry run that would check the grants on a table.
  void check_writable(bool /*table_exists*/) override { area_.check_reachable(); }

  // With deletion vectors conflicts are detected by row, so two runs of one statement could both insert.
  void guard_settings(const std::string& name) override {
    const auto is_in_the_way = [](const sql::Row& property) {
      return property.at(0).text() == "delta.enableDeletionVectors" && ascii_lower(property.at(1).text()) == "true";
    };
    if (std::ranges::none_of(query("SHOW TBLPROPERTIES " + dialect_.table(name)), is_in_the_way)) return;
    throw ConfigError(fmt::format(
        "table {} has deletion vectors, with which a load that is sent twice could land twice. Filedge never alters "
        "a table; turn them off:\n  ALTER TABLE {} SET TBLPROPERTIES ({});",
        quote(name), printable(dialect_.table(name)), kStrictConflicts));
  }

  std::unique_ptr<warehouse::Upload> start_upload(const std::vector<pipeline::ColumnType>& /*types*/) override {
    return area_.start_upload(*this);
  }

  void remove(const warehouse::Stage& stage) override { area_.remove(stage); }

 private:
  const warehouse::Dialect& dialect_;
  Api api_;
  Statements statements_;
  StagingArea area_;
};

std::unique_ptr<Backend> open(const pipeline::Pipeline& pipeline, sql::Access access) {
  const auto& options = pipeline.connector.options;
  warehouse::Warehouse warehouse{.dialect =
                                     make_dialect(options.at("catalog"), options.at("schema"), pipeline.dest_table)};
  warehouse.service = std::make_unique<Databricks>(pipeline, *warehouse.dialect, access);
  warehouse.committer = make_intent_committer(*warehouse.service);
  return make_warehouse_backend(pipeline, std::move(warehouse));
}

}  // namespace
}  // namespace filedge::dest::databricks

const filedge::dest::Kind filedge::dest::kDatabricks{.name = "databricks",
                                                     .title = "Databricks",
                                                     .keys = {{"server_hostname", "DATABRICKS_SERVER_HOSTNAME"},
                                                              {"http_path", "DATABRICKS_HTTP_PATH"},
                                                              {"catalog", "DATABRICKS_CATALOG"},
                                                              {"schema", "DATABRICKS_SCHEMA"},
                                                              {.name = "staging_location", .is_required = false}},
                                                     .open = databricks::open};
