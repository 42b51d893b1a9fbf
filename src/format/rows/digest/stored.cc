#include "format/rows/digest/stored.h"

#include <fmt/format.h>

#include "base/time.h"
#include "format/rows/value_text.h"

namespace filedge::rows {

using Kind = Stored::Kind;

Stored stored_in(const ColumnView& column, size_t row, std::string& scratch) {
  if (column.is_null(row)) return {};
  switch (column.type.id) {
    using enum pipeline::TypeId;
    case kInteger: return {Kind::kInteger, column.integer(row)};
    case kBoolean: return {Kind::kInteger, column.boolean(row) ? 1 : 0};
    case kFloat: return {.kind = Kind::kReal, .real = column.real(row)};
    case kDate: return {Kind::kInstant, column.days(row) * kMicrosPerDay};
    case kTimestamp: return {Kind::kInstant, column.micros(row)};
    case kDecimal: return Stored::of_text(scratch = text_of(column, row));
    default: return Stored::of_text(column.string(row));
  }
}

std::string text_of(const Stored& value) {
  if (value.kind == Kind::kInteger || value.kind == Kind::kInstant) return std::to_string(value.integer);
  return value.kind == Kind::kReal ? fmt::format("{}", value.real) : std::string(value.text);
}

}  // namespace filedge::rows
