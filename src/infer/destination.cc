#include "infer/destination.h"

#include <cstdint>

namespace filedge::infer {

const std::vector<Destination>& destinations() {
  static const std::vector<Destination> kAll = {
      {.type = "sqlite",
       .title = "SQLite",
       .file_key = "url",
       .file_scheme = "sqlite:///",
       .file = "dest.db",
       .most_columns = 2'000},
      {.type = "duckdb", .title = "DuckDB", .file_key = "path", .file = "dest.duckdb", .most_columns = SIZE_MAX},
      {.type = "postgres", .title = "PostgreSQL", .variables = {{"url", "DATABASE_URL"}}, .most_columns = 1'600},
      {.type = "bigquery",
       .title = "BigQuery",
       .variables = {{"project", "BIGQUERY_PROJECT"}, {"dataset", "BIGQUERY_DATASET"}},
       .most_columns = 10'000},
      {.type = "databricks",
       .title = "Databricks",
       .variables = {{"server_hostname", "DATABRICKS_SERVER_HOSTNAME"},
                     {"http_path", "DATABRICKS_HTTP_PATH"},
                     {"catalog", "DATABRICKS_CATALOG"},
                     {"schema", "DATABRICKS_SCHEMA"}},
       .most_columns = SIZE_MAX}};
  return kAll;
}

}  // namespace filedge::infer
