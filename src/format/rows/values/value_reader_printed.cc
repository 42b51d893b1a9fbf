// Stored hashes depend on every character written here, so none may ever change.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/time.h"
#include "format/rows/decimal_text.h"
#include "format/rows/values/value_reader.h"

namespace filedge::rows {
namespace {

std::string print_float(double value) {
  if (std::isnan(value)) return "nan";
  const std::string text = fmt::format("{}", value);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::optional<std::string_view> ValueReader::printed(const format::Cell& cell) {
  const auto keep = [this](const auto& value, const auto& print) -> std::optional<std::string_view> {
    if (!value) return std::nullopt;
    plain_ = print(*value);
    return plain_;
  };
  char text[std::max<size_t>(kMaxDecimalChars, kMaxTimestampChars)];
  const pipeline::ColumnType& type = rules_.column.type;
  switch (type.id) {
    using enum pipeline::TypeId;
    case kInteger: return keep(integer(cell), [](int64_t value) { return std::to_string(value); });
    case kFloat: return keep(real(cell), print_float);
    case kDecimal:
      return keep(decimal(cell),
                  [&](Int128 value) { return std::string(text, write_decimal(text, value, type.scale)); });
    case kBoolean: return keep(boolean(cell), [](bool value) { return value ? "True" : "False"; });
    case kDate: return keep(date(cell), [&](int32_t days) { return std::string(text, write_date(text, days)); });
    case kTimestamp:
      return keep(timestamp(cell), [&](int64_t micros) { return std::string(text, write_timestamp(text, micros)); });
    case kJson: return json(cell);
    default: return string(cell);
  }
}

}  // namespace filedge::rows
