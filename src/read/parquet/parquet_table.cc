#include "read/parquet/parquet_table.h"

#include "read/module.h"

namespace filedge::read {

std::unique_ptr<Table> open_parquet(const TableRequest& request) {
  static auto* const open =
      reinterpret_cast<decltype(&filedge_open_parquet)>(load_from_module("parquet", "filedge_open_parquet"));
  std::unique_ptr<Table> table;
  open(request, table);
  return table;
}

}  // namespace filedge::read
