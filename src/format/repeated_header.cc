#include "format/repeated_header.h"

#include <fmt/format.h>

#include <algorithm>

#include "format/format.h"
#include "format/layout.h"

namespace filedge::format {
namespace {

bool has_letter(const std::string& name) {
  return std::ranges::any_of(name, [](unsigned char c) { return c >= 'A'; });
}

// As sqlcmd and other shells print it. A single dash may be a value.
bool underlines(const std::vector<std::string>& row, const std::vector<std::string>& names) {
  const auto is_under = [](const std::string& dashes, const std::string& name) {
    return dashes == std::string(name.size(), '-');
  };
  return std::ranges::equal(row, names, is_under) && std::ranges::max(row).size() > 2;
}

}  // namespace

RepeatedHeader::RepeatedHeader(std::vector<std::string> names, const pipeline::Reading& reading)
    : format_(reading.format->name),
      takes_any_text_(std::ranges::all_of(reading.columns, [](const pipeline::Column& column) {
        return column.type.id == pipeline::TypeId::kString;
      })) {
  if (std::ranges::none_of(names, has_letter)) return;
  names_ = std::move(names);
  for (const std::string& name : names_) {
    loose_names_.push_back(loose_name(name));
    initials_[name.size() % initials_.size()] |= uint32_t{1} << initial_of(name) | uint32_t{1} << initial_of("-");
  }
}

void RepeatedHeader::refuse_as_doubtful(int64_t line) const {
  throw DataError({.problem = "this row could be the header again, or data",
                   .remedy = fmt::format("Have the File sent with one header, or load the row with {}: {{header: "
                                         "false, skip_rows: 1}} and positions as sources",
                                         format_),
                   .line = line});
}

bool RepeatedHeader::is(std::span<const Cell> row, int64_t line) const {
  if (names_.empty() || filled_width(row) != names_.size()) return false;
  row = row.first(names_.size());
  if (!std::ranges::all_of(row,
                           [&](const Cell& cell) { return cell.is_null() || (cell.has_text() && may_be_name(cell)); }))
    return false;
  std::vector<std::string> names = names_in(row);
  if (names.size() == 1) {
    if (names == names_) refuse_as_doubtful(line);
    return false;
  }
  if (names == names_ || underlines(names, names_)) return true;
  std::ranges::transform(names, names.begin(), loose_name);
  if (names == loose_names_) {
    if (takes_any_text_) refuse_as_doubtful(line);
    return true;
  }
  std::vector<std::string> expected = loose_names_;
  std::ranges::sort(names);
  std::ranges::sort(expected);
  if (names != expected) return false;
  throw DataError({.problem = "the header comes again here, with its columns in another order",
                   .remedy = "Have the parts sent as separate Files",
                   .line = line});
}

}  // namespace filedge::format
