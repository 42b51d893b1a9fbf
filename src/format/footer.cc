#include "format/footer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/format.h"

namespace filedge::format {
namespace {

// The first of the records before `end` that could be among a table's last rows.
size_t start_of_last_rows(const Tail& tail, size_t end) {
  size_t start = end;
  for (size_t bytes = 0; start > 0; --start) {
    bytes += tail.records[start - 1].size();
    if (bytes > (start == end ? kLongestTotal : kLastRowsBytes)) break;
  }
  return start;
}

}  // namespace

Footer::Footer(const TableRequest& request, std::optional<int64_t> skip_footer)
    : format_(request.reading.format->name),
      skip_footer_(skip_footer),
      has_line_ends_(!request.reading.fixed_width.record_length),
      amid_rows_(TrailerPattern::of(request.reading)),
      on_trailer_(request.on_trailer) {
  if (const auto& trailer = request.reading.trailer) trailer_ = &compile_regex(trailer->match, trailer->location);
}

bool Footer::matches_trailer(std::string_view record) const {
  return has_trailer() && trailer_->is_in(without_mark(record));
}

void Footer::refuse_without_trailer(std::optional<std::string_view> last, int64_t line) {
  throw DataError({.problem = last ? "comes last, but does not match the trailer, so the File seems cut short"
                                   : "the File ends without its trailer, so it seems cut short",
                   .remedy = "Have it sent again, or correct trailer: {match: ...}",
                   .line = line,
                   .value = std::optional<std::string>(last)});
}

void Footer::require_trailer(const Tail& tail, std::string_view dropped, const Split& split) const {
  if (tail.records.empty()) refuse_without_trailer(std::nullopt);
  const std::string_view last = tail.records.back();
  Fields fields = split ? split(last) : Fields();
  const std::vector<std::string> filled(std::ranges::find_if_not(fields.values, is_blank_line), fields.values.end());
  if (!matches_trailer(last) && !(split && matches_trailer(join(filled, fields.delimiter))))
    refuse_without_trailer(last);
  // Records of one length have no line breaks.
  const int64_t line = std::max(count_line_breaks({dropped.begin(), last.begin()}), skip_footer_.value_or(0)) + 1;
  report({std::string(without_mark(last)), std::move(fields.values), line});
}

void Footer::report(TrailerRecord trailer) const {
  if (on_trailer_) on_trailer_(std::move(trailer));
}

size_t Footer::cut(std::string_view text, bool at_end, const Tail& tail, const Split& split) const {
  const std::vector<std::string_view>& records = tail.records;
  const auto start_of = [&](size_t i) { return i < records.size() ? records[i].data() - text.data() : tail.end; };
  const size_t first_left_out = records.size() - std::min(left_out(), records.size());
  if (!at_end) {
    if (left_out() == 0 && text.size() - tail.end > kLongestTotal + 1) return tail.end;
    return start_of(start_of_last_rows(tail, first_left_out));
  }
  try {
    if (has_trailer()) require_trailer(tail, text.substr(start_of(first_left_out)), split);
  } catch (const DataError& error) {
    DataFault fault = error.fault();
    if (has_line_ends_ && !records.empty()) fault.line = count_line_breaks({text.begin(), records.back().begin()}) + 1;
    throw DataError(std::move(fault));
  }
  return start_of(first_left_out);
}

Totals Footer::totals_in(const Tail& tail, const std::function<LastRow(std::string_view)>& describe) {
  const std::span records = std::span(tail.records).subspan(start_of_last_rows(tail, tail.records.size()));
  std::vector<LastRow> rows;
  for (size_t i = 0; i < records.size(); ++i) {
    rows.push_back(describe(records[i]));
    if (i > 0) rows.back().gap = count_line_breaks({&records[i - 1].back() + 1, &records[i].front()});
  }
  const std::optional<size_t> first = find_totals(rows);
  return first ? Totals{&records[*first].front(), records.size() - *first} : Totals{};
}

DataFault Footer::total_fault(std::string_view label, size_t rows) const {
  const std::string leave_out =
      has_trailer() ? fmt::format("leave out {} above the trailer", count_of(static_cast<int64_t>(rows), "row"))
      : rows > 1    ? fmt::format("leave out the last {} rows of every File", rows)
                    : "leave out the last row of every File";
  return total_row_fault(
      label, fmt::format("Set {}{}: {{skip_footer: {}}} to {}, or skip_footer: 0 to load such rows",
                         has_trailer() ? "" : "trailer: {match: ...} if every File ends with such a record, ", format_,
                         rows, leave_out));
}

std::optional<DataFault> Footer::find_subtotal(std::string_view label) const {
  if (!refuses_totals() || !is_subtotal(label)) return std::nullopt;
  return DataFault{.problem = "looks like a subtotal amid the rows, and not like data",
                   .remedy = fmt::format("Have the File sent without such rows, since trailer and skip_footer leave "
                                         "out only the last; or set {}: {{skip_footer: 0}} to load them",
                                         format_),
                   .value = std::string(label)};
}

}  // namespace filedge::format
