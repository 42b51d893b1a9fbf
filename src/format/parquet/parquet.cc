#include "format/parquet/parquet.h"

#include "base/module.h"

namespace filedge::format {
namespace {

constexpr std::string_view kExtensions[] = {".parquet"};

std::unique_ptr<Table> open_parquet(const TableRequest& request) {
  static auto* const open = load_from_module<decltype(filedge_open_parquet)>("parquet", "filedge_open_parquet");
  std::unique_ptr<Table> table;
  open(request, table);
  return table;
}

}  // namespace

constinit const Format kParquet{
    .name = "parquet", .extensions = kExtensions, .open = open_parquet, .has_nested_values = true, .has_schema = true};

}  // namespace filedge::format
