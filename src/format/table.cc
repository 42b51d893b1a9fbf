#include "format/table.h"

#include "base/stop.h"
#include "format/container/zip_table.h"

namespace filedge::format {

std::unique_ptr<Table> open_table(const TableRequest& request) {
  auto members = Members::of(request.input, request.reading.format);
  return members ? open_zip(request, std::move(members), request.reading.format->open)
                 : request.reading.format->open(request);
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

}  // namespace filedge::format
