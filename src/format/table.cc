#include "format/table.h"

#include <algorithm>

#include "base/stop.h"
#include "base/text.h"
#include "format/container/joined_table.h"
#include "format/envelope/envelope.h"
#include "format/pgp/pgp.h"
#include "format/supplied.h"

namespace filedge::format {
namespace {

std::unique_ptr<Table> open_clear(const TableRequest& request) {
  auto members = Members::of(request.input, request.reading.format);
  if (!members && request.reading.excel.later_sheets.empty()) return request.reading.format->open(request);
  return open_joined(request, std::move(members));
}

std::unique_ptr<Table> open_without_supplied(const TableRequest& request) {
  std::shared_ptr<const ClearFile> clear = decrypt(request.input, request.reading);
  if (!clear) return open_clear(request);
  std::unique_ptr<Table> table = open_clear(request.with(request.reading, *clear));
  table->keep_alive(std::move(clear));
  return table;
}

std::unique_ptr<Table> open_records(const TableRequest& request) {
  const auto is_supplied = [](const pipeline::Column& column) { return column.supplied.has_value(); };
  return std::ranges::any_of(request.reading.columns, is_supplied) ? open_with_supplied(request, open_without_supplied)
                                                                   : open_without_supplied(request);
}

}  // namespace

std::unique_ptr<Table> open_table(const TableRequest& request) {
  return request.reading.envelope() == pipeline::Envelope::kNone ? open_records(request)
                                                                 : open_envelopes(request, open_records);
}

std::string Member::describe() const {
  if (!is_one_of_sheets) return "the member " + quote(name);
  return "the sheet " + quote(sheet) + (name.empty() ? "" : " of the member " + quote(name));
}

std::string Member::label() const {
  if (!is_one_of_sheets) return name;
  return name.empty() ? sheet : name + ", " + sheet;
}

void Member::name_in(DataFault& fault) const {
  if (is_one_of_sheets && !sheet.empty()) {
    fault.problem += ", in " + describe();
  } else if (!name.empty()) {
    name_member(name, fault);
  }
}

void LineCounter::enter(const Member* member) {
  if (member == nullptr || member == member_) return;
  member_ = member;
  lines_ = member->lines_before;
}

void LineCounter::place(DataFault& fault) const {
  if (fault.line > 0) fault.line += lines_;
  if (member_ != nullptr) member_->name_in(fault);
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
