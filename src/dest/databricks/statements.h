// The Statement Execution API of one SQL warehouse.
#pragma once

#include "dest/databricks/api.h"
#include "dest/warehouse/service.h"

namespace filedge::dest::databricks {

class Statements {
 public:
  // Throws ConfigError if `http_path` is not a SQL warehouse's.
  Statements(Api& api, const pipeline::Connector& connector);

  // Failures are thrown as warehouse/service.h describes. A statement that an outage left running is waited for first.
  // Returns the columns of its result.
  std::vector<TableColumn> run(const std::string& statement, const sql::Connection::RowHandler& on_row = {});

 private:
  Json submit(const std::string& statement, const char* disposition);
  Json wait_for(Json answer);
  void settle_the_last();
  void read_rows(const Json& answer, const sql::Connection::RowHandler& on_row);

  Api& api_;
  std::string warehouse_id_;
  std::string unsettled_id_;
};

}  // namespace filedge::dest::databricks
