#include "read/table.h"

#include "base/stop.h"
#include "read/csv/csv_table.h"
#include "read/excel/excel_table.h"
#include "read/fixed_width/fixed_width_table.h"
#include "read/ndjson/ndjson_table.h"
#include "read/parquet/parquet_table.h"
#include "read/zip/zip_table.h"

namespace filedge::read {
namespace {

std::unique_ptr<Table> open_format(const TableRequest& request) {
  switch (request.reading.format) {
    case pipeline::Format::kCsv: return open_csv(request);
    case pipeline::Format::kNdjson: return open_ndjson(request);
    case pipeline::Format::kFixedWidth: return open_fixed_width(request);
    case pipeline::Format::kParquet: return open_parquet(request);
    case pipeline::Format::kExcel: return open_excel(request);
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Table> open_table(const TableRequest& request) {
  auto members = Members::of(request.input, request.reading.format);
  return members ? open_zip(request, std::move(members), open_format) : open_format(request);
}

void LineCounter::enter(const Member* member) {
  if (member == nullptr || member == member_) return;
  member_ = member;
  lines_ = member->lines_before;
}

void LineCounter::place(DataFault& fault) const {
  if (fault.line > 0) fault.line += lines_;
  if (member_ != nullptr) name_member(member_->name, fault);
}

void for_each_block(Table& table, const std::function<bool(CellBlock& block, int64_t lines_before)>& visit) {
  CellBlock block(table.column_names().size());
  LineCounter lines(table);
  try {
    while (const auto part = table.next_part()) {
      lines.enter(part->member());
      for (block.clear(); part->read(block); block.clear()) {
        if (!visit(block, lines.lines_before())) return;
        throw_if_stop_requested();
      }
      lines.pass(part->lines());
    }
  } catch (const DataError& error) {
    DataFault fault = error.fault();
    lines.place(fault);
    throw DataError(std::move(fault));
  }
}

}  // namespace filedge::read
