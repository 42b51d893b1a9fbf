#include "format/rows/values/evidence.h"

#include <algorithm>

#include "format/rows/values/dress.h"
#include "format/rows/values/number_text.h"
#include "format/rows/values/time_text.h"

namespace filedge::rows {

using pipeline::TypeId;

constexpr size_t kLongestExample = 200;

bool Evidence::is_needed(const pipeline::Column& column) {
  if (is_number(column.type.id)) return !column.decimal_separator && column.coding.is_plain();
  const bool is_time = column.type.id == TypeId::kDate || column.type.id == TypeId::kTimestamp;
  return is_time && !column.date_format && !column.epoch;
}

void Evidence::add(std::span<const format::Cell> cells, const pipeline::Column& column) {
  const TypeId type = column.type.id;
  if ((!is_number(type) && !is_needed(column)) || !column.coding.is_plain()) return;
  std::string scratch;
  for (const format::Cell& cell : cells) {
    if (!cell.is_written()) continue;
    if (is_number(type)) {
      add_number(format::trim_spaces(cell.text()), type, scratch);
    } else {
      add_time(unguarded(cell.text()));
    }
  }
}

void Evidence::add_number(std::string_view text, TypeId type, std::string& scratch) {
  const auto undressed = undress_number(text);
  const NumberReadings readings = undressed ? readings_of(undressed->number, scratch) : NumberReadings::kNone;
  if (readings == NumberReadings::kNone) return;
  add_currency(undressed->currency);
  if (readings == NumberReadings::kPointOnly) add(Way::kPointOrDayFirst, 1, text);
  if (readings == NumberReadings::kCommaOnly) add(Way::kCommaOrMonthFirst, 1, text);
  if (readings != NumberReadings::kEither) return;
  const bool has_comma = undressed->number.find(',') != std::string::npos;
  has_fraction_after_comma_ |= has_comma && !undressed->number.ends_with("000");
  if (example_of_default_.empty() && (!has_comma || type == TypeId::kInteger)) {
    example_of_default_ = text.substr(0, kLongestExample);
  }
}

void Evidence::add_currency(std::string_view currency) {
  if (currency.empty() || currencies_.size() == 2 || std::ranges::count(currencies_, currency) > 0) return;
  currencies_.emplace_back(currency);
}

void Evidence::add_time(std::string_view text) {
  if (text.size() > 4 && text[4] == '-' && text[2] != '-' && text[1] != '-') return;  // the year is first
  const auto time = parse_time(text);
  if (!time || !time->order_is_open) return;
  const bool day_first = time->days().has_value();
  const bool month_first = time->month_first().days().has_value();
  if (day_first != month_first) add(day_first ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst, 1, text);
}

void Evidence::add(Way way, int64_t count, std::string_view example) {
  if (count == 0) return;
  const auto index = static_cast<int>(way);
  if (count_[index] == 0) example_[index] = example.substr(0, kLongestExample);
  count_[index] += count;
  if (!first_) first_ = way;
}

void Evidence::add(const Evidence& later) {
  if (!first_) first_ = later.first_;
  for (const Way way : {Way::kPointOrDayFirst, Way::kCommaOrMonthFirst}) {
    add(way, later.count_[static_cast<int>(way)], later.example(way));
  }
  has_fraction_after_comma_ |= later.has_fraction_after_comma_;
  if (example_of_default_.empty()) example_of_default_ = later.example_of_default_;
  for (const std::string& currency : later.currencies_) add_currency(currency);
}

std::optional<Way> Evidence::way() const {
  if (count_[0] == count_[1]) return first_;
  return count_[0] > count_[1] ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
}

}  // namespace filedge::rows
