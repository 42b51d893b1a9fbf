#include "format/rows/checks/value_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "format/layout.h"

namespace filedge::rows {
namespace {

using pipeline::TypeId;

// A check is written with a point and in ISO 8601, however the Files write their values.
pipeline::Column in_plain_notation(const pipeline::Column& column) {
  pipeline::Column plain{.dest = column.dest, .type = column.type, .decimal_separator = '.'};
  plain.encrypt = column.encrypt;
  plain.hash = column.hash;
  constexpr int kMostDigits = 38;
  if (plain.type.id == TypeId::kDecimal) plain.type.precision = kMostDigits;
  return plain;
}

format::RowFault failure(size_t row, std::string problem) {
  return {row, {.problem = std::move(problem), .remedy = "Correct it, or the column's check:"}};
}

// Tells the values of a short list apart, most of the time. It must cost far less than a search.
uint8_t slot_of(std::string_view value) {
  return value.empty()
             ? 0
             : static_cast<uint8_t>(value.size() * 31 + static_cast<size_t>(value.front()) * 7 + value.back());
}

template <typename T>
T number_in(const std::string& bytes) {
  return Converted{.values = bytes.data()}.at<T>(0);
}

}  // namespace

std::string convert_setting(const std::string& text, const pipeline::Column& column, const TimeZone* zone,
                            const Location& where) {
  const format::Cell cell = format::Cell::of_text(text);
  ColumnRules rules{.column = column, .zone = zone, .evidence = Evidence()};
  rules.evidence->add({&cell, 1}, column);
  ColumnBuilder builder(rules);
  std::vector<format::RowFault> faults;
  builder.append({&cell, 1}, /*padded=*/false, {}, faults);
  if (faults.empty()) return std::string(builder.last(1).bytes(0));
  throw ConfigError(where,
                    fmt::format("for the column {}, {} {}.", quote(column.dest), quote(text), faults[0].fault.problem));
}

ValueChecker::ValueChecker(const pipeline::Column& column, const TimeZone* zone)
    : written_(*column.check), type_(column.type.id) {
  const auto convert = [&](const std::string& text) {
    return convert_setting(text, in_plain_notation(column), zone, written_.location);
  };
  if (written_.min) min_ = convert(*written_.min);
  if (written_.max) max_ = convert(*written_.max);
  allowed_.reserve(written_.allowed.size());
  for (const std::string& text : written_.allowed) allowed_.push_back(convert(text));
  std::ranges::sort(allowed_);
  for (size_t i = 0; i < allowed_.size(); ++i) likely_[slot_of(allowed_[i])] = i;
  if (written_.pattern) pattern_ = &format::compile_regex(*written_.pattern, written_.location);
}

// Written so that NaN fails either bound.
template <typename T>
void ValueChecker::check_range(const Converted& values, std::vector<format::RowFault>& faults) const {
  const T min = min_.empty() ? T{} : number_in<T>(min_);
  const T max = max_.empty() ? T{} : number_in<T>(max_);
  for (size_t row = 0; row < values.size; ++row) {
    const T value = values.at<T>(row);
    const bool reaches_min = min_.empty() || value >= min;
    if ((reaches_min && (max_.empty() || value <= max)) || values.is_null(row)) [[likely]]
      continue;
    faults.push_back(failure(
        row, reaches_min ? "is above max: " + printable(*written_.max) : "is below min: " + printable(*written_.min)));
  }
}

bool ValueChecker::is_allowed(std::string_view value) const {
  return value == allowed_[likely_[slot_of(value)]] || std::ranges::binary_search(allowed_, value, std::less<>());
}

void ValueChecker::check(const Converted& values, std::vector<format::RowFault>& faults) const {
  if (!min_.empty() || !max_.empty()) {
    switch (type_) {
      case TypeId::kFloat: check_range<double>(values, faults); break;
      case TypeId::kDecimal: check_range<Int128>(values, faults); break;
      case TypeId::kDate: check_range<int32_t>(values, faults); break;
      default: check_range<int64_t>(values, faults); break;
    }
  }
  for (size_t row = 0; !allowed_.empty() && row < values.size; ++row) {
    if (!values.is_null(row) && !is_allowed(values.bytes(row)))
      faults.push_back(failure(row, "is not one of " + format::list_names(written_.allowed)));
  }
  for (size_t row = 0; pattern_ != nullptr && row < values.size; ++row) {
    if (!values.is_null(row) && !pattern_->is_in(values.bytes(row)))
      faults.push_back(failure(row, "does not match the pattern " + quote(*written_.pattern)));
  }
}

}  // namespace filedge::rows
