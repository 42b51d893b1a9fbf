#include "dest/warehouse/service.h"

#include <fmt/format.h>

#include "base/log.h"

namespace filedge::dest::warehouse {

std::vector<sql::Row> Service::query(const std::string& statement) {
  std::vector<sql::Row> rows;
  for_each_row(statement, [&](const sql::Row& row) { rows.push_back(row); });
  return rows;
}

bool try_to_remove(Service& service, const Stage& stage) noexcept {
  try {
    service.remove(stage);
    return true;
  } catch (const std::exception& error) {
    log::warning("dest.staging", fmt::format("staged rows were left behind: {}", error.what()));
    return false;
  }
}

}  // namespace filedge::dest::warehouse
