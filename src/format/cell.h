// One value as the File holds it. Turning it into a declared type is the business of `rows`.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace filedge::format {

// As wide as it is so that a Cell has no padding, and is written as two words.
enum class CellKind : uint16_t {
  // In `data` and `size`. An empty one is NULL, except to a string or json column of NDJSON or Parquet.
  kText,        // valid UTF-8, as a person might have typed it; a json column parses it
  kJsonString,  // likewise, but known to be a string: a json column quotes it
  kNumber,      // in JSON's notation, so no convention applies to it
  kJson,        // an object or array: valid, compact JSON
  kBinary,      // as kText once it has proved to be UTF-8, which the format need not check
  kError,       // a sheet's #N/A or the like: refused, unless it is in null_values

  kNull,
  kLeftOut,  // NULL, also in a required column: the change says nothing of this value
  kAbsent,   // NULL because the record has no such key, or the File no such column

  kBoolean,         // `integer` is 0 or 1
  kInteger,         // `integer`
  kUnsigned,        // `integer`, to be cast to uint64_t
  kDouble,          // `real`
  kFloat,           // `real`, widened from 32 bits; its digits are the shortest that give that float
  kSheetNumber,     // `real`; rounded to 15 digits for any type but float, unless it is whole
  kDecimal,         // `data` points to 16 bytes, an __int128 of digits, of which `scale` follow the point
  kDate,            // `integer` days since 1970
  kTimestamp,       // `integer` microseconds since 1970 UTC, and `scale` nanoseconds more
  kLocalTimestamp,  // likewise on a wall clock, which is in the pipeline's time zone. Sheets' dates are these.
};

// Does not own what it points to. Dates and timestamps may be out of range: they are refused later.
struct Cell {
  union {
    const char* data;
    int64_t integer;
    double real;
  };
  uint32_t size;
  int16_t scale;
  CellKind kind;

  static Cell of_text(std::string_view text, CellKind kind = CellKind::kText) {
    return {.data = std::to_address(text.begin()), .size = static_cast<uint32_t>(text.size()), .kind = kind};
  }
  static Cell of_integer(int64_t value, CellKind kind = CellKind::kInteger) { return {.integer = value, .kind = kind}; }
  static Cell of_real(double value, CellKind kind = CellKind::kDouble) { return {.real = value, .kind = kind}; }
  static Cell of_decimal(const void* digits, int16_t scale) {
    return {.data = static_cast<const char*>(digits), .size = 16, .scale = scale, .kind = CellKind::kDecimal};
  }
  static Cell null() { return {.kind = CellKind::kNull}; }
  static Cell absent() { return {.kind = CellKind::kAbsent}; }

  // For hot loops: assigning a whole Cell goes by way of the stack, and stalls there.
  void set_text(const char* first, size_t bytes, CellKind text_kind) {
    data = first;
    size = static_cast<uint32_t>(bytes);
    scale = 0;
    kind = text_kind;
  }

  bool has_text() const { return kind <= CellKind::kError; }
  bool is_null() const { return has_text() ? size == 0 : kind <= CellKind::kAbsent; }
  // Text that may follow any convention.
  bool is_written() const { return kind <= CellKind::kJsonString || kind == CellKind::kBinary; }
  // Only if has_text().
  std::string_view text() const { return {data, size}; }
};

// Any cell as a string column would hold it; empty for NULL. The result may point into `scratch`.
std::string_view text_of(const Cell& cell, std::string& scratch);
std::string text_of(const Cell& cell);

// Without the spaces around it: also tabs, line breaks and no-break spaces.
std::string_view trim_spaces(std::string_view text);

bool is_utf8(std::string_view text);

}  // namespace filedge::format
