#include "format/rows/value_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/time.h"
#include "format/rows/decimal_text.h"

namespace filedge::rows {

std::string text_of(const ColumnView& column, size_t row) {
  char text[std::max(kMaxDecimalChars, kMaxTimestampChars)];
  switch (column.type.id) {
    using enum pipeline::TypeId;
    case kInteger: return std::to_string(column.integer(row));
    case kFloat: return fmt::format("{}", column.real(row));
    case kDecimal: return {text, write_decimal(text, column.decimal(row), column.type.scale)};
    case kBoolean: return column.boolean(row) ? "true" : "false";
    case kDate: return {text, write_date(text, column.days(row))};
    case kTimestamp: return {text, write_timestamp(text, column.micros(row))};
    default: return std::string(column.string(row));
  }
}

}  // namespace filedge::rows
