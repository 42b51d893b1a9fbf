// The quick parsers must give what the thorough ones give, and floats what the C library gives.
#include <cstdlib>

#include "format/rows/column_builder.h"
#include "format/rows/testing/read_as_text.h"
#include "format/rows/values/number_text.h"

namespace filedge::rows {
namespace {

using format::Cell;

void require(bool condition) {
  if (!condition) std::abort();
}

template <typename T>
void compare(const ColumnRules& rules, const Cell& cell, std::optional<T> (ValueReader::*thorough)(const Cell&),
             T (ColumnView::*get)(size_t) const) {
  ColumnBuilder builder(rules);
  std::vector<format::RowFault> faults;
  builder.append({&cell, 1}, {}, {}, faults);
  std::vector<format::Buffer> memory;
  const ColumnView column = builder.finish(memory);
  ValueReader reader(rules);
  const Cell bare = reader.stripped(cell);
  const std::optional<T> value = reader.is_null(bare) ? std::nullopt : (reader.*thorough)(bare);
  require(value.has_value() == faults.empty());
  if (value && *value == *value) require(*value == (column.*get)(0));  // NOLINT(misc-redundant-expression): NaN
}

void check(const pipeline::Column& column, const Cell& cell, bool suggests_decimal_comma) {
  static const auto zone = TimeZone::find("Australia/Lord_Howe");
  ColumnRules rules{.column = column, .zone = zone.get(), .suggests_decimal_comma = suggests_decimal_comma};
  rules.evidence.emplace().add({&cell, 1}, column);
  switch (column.type.id) {
    using enum pipeline::TypeId;
    case kInteger: return compare(rules, cell, &ValueReader::integer, &ColumnView::integer);
    case kFloat: return compare(rules, cell, &ValueReader::real, &ColumnView::real);
    case kDecimal: return compare(rules, cell, &ValueReader::decimal, &ColumnView::decimal);
    case kBoolean: return compare(rules, cell, &ValueReader::boolean, &ColumnView::boolean);
    case kDate: return compare(rules, cell, &ValueReader::date, &ColumnView::days);
    case kTimestamp: return compare(rules, cell, &ValueReader::timestamp, &ColumnView::micros);
    case kString: return compare(rules, cell, &ValueReader::string, &ColumnView::string);
    case kJson: return compare(rules, cell, &ValueReader::json, &ColumnView::string);
  }
}

void check(std::string_view text) {
  static const pipeline::Reading reading = reading_of(
      "csv",
      {"v integer", "v float", "v float, decimal_separator: ','", "v 'decimal(5,2)'", "v 'decimal(38,30)'", "v boolean",
       "v date", "v date, epoch: days", "v timestamp", "v timestamp, epoch: ns", "v string", "v json",
       "v integer, leading_zeros: refuse, round: half_even", "v 'decimal(38,2)', percent: fraction, round: half_up"});
  for (const pipeline::Column& column : reading.columns) check(column, Cell::of_text(text), text.size() % 2 == 0);

  if (std::string plain; to_plain_number(text, '.', plain)) {
    const auto value = to_double(plain);
    require(!value || *value == std::strtod(plain.c_str(), nullptr));
  }
  // Before a bar, the text is a date_format for what follows it.
  const size_t bar = text.find('|');
  if (bar == std::string_view::npos || find_pattern_problem(text.substr(0, bar)) || bar + 1 == text.size()) return;
  const std::string_view value = format::trim_spaces(text.substr(bar + 1));
  check({.type = {pipeline::TypeId::kTimestamp}, .date_format = std::string(text.substr(0, bar))}, Cell::of_text(value),
        false);
}

}  // namespace
}  // namespace filedge::rows

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = filedge::format::trim_spaces({reinterpret_cast<const char*>(data), size});
  if (!text.empty() && filedge::format::is_utf8(text)) filedge::rows::check(text);
  return 0;
}
