#include "format/parquet/module/values.h"

#include <arrow/result.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "format/calendar.h"
#include "format/parquet/module/file.h"

namespace filedge::format {
namespace {

const uint8_t* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(std::to_address(bytes.begin()));
}

Cell kept_string(const std::string& text, CellBlock& block) {
  return Cell::of_text(block.keep(text), CellKind::kJsonString);
}

// Drops the leading bytes that only repeat the sign.
std::string_view significant_bytes(std::string_view bytes) {
  while (bytes.size() > 1 && bytes[0] == ((bytes[1] & 0x80) != 0 ? '\xFF' : '\0')) bytes.remove_prefix(1);
  return bytes;
}

}  // namespace

Cell decimal_cell(__int128 digits, int scale, CellBlock& block) {
  const std::string_view kept = block.keep({reinterpret_cast<const char*>(&digits), sizeof digits});
  return Cell::of_decimal(std::to_address(kept.begin()), static_cast<int16_t>(scale));
}

Cell decimal_cell(std::string_view bytes, int scale, CellBlock& block) {
  if (bytes.empty()) refuse_damaged_parquet("a decimal has no bytes");
  if (bytes.size() > sizeof(__int128)) bytes = significant_bytes(bytes);
  if (bytes.size() > sizeof(__int128)) {
    const auto wide = arrow::Decimal256::FromBigEndian(unsigned_bytes(bytes), static_cast<int32_t>(bytes.size()));
    if (!wide.ok()) refuse_damaged_parquet("a decimal has more than 256 bits");
    return Cell::of_text(block.keep(wide->ToString(scale)), CellKind::kNumber);
  }
  unsigned __int128 digits = (bytes[0] & 0x80) != 0 ? ~static_cast<unsigned __int128>(0) : 0;
  for (const char byte : bytes) digits = digits << 8 | static_cast<uint8_t>(byte);
  return decimal_cell(static_cast<__int128>(digits), scale, block);
}

int64_t clamp_micros(__int128 micros) {
  return static_cast<int64_t>(std::clamp<__int128>(micros, INT64_MIN, INT64_MAX));
}

Cell nanos_cell(int64_t nanos, CellKind kind) {
  const int64_t rest = nanos % 1'000;
  return {.integer = nanos / 1'000 - (rest < 0 ? 1 : 0),
          .scale = static_cast<int16_t>(rest < 0 ? rest + 1'000 : rest),
          .kind = kind};
}

Cell int96_cell(std::span<const uint32_t, 3> words) {
  constexpr int64_t kJulianDayOf1970 = 2'440'588;
  const auto nanos = static_cast<int64_t>(uint64_t{words[1]} << 32 | words[0]);
  const __int128 days = static_cast<int32_t>(words[2]) - kJulianDayOf1970;
  Cell cell = nanos_cell(nanos, CellKind::kTimestamp);
  cell.integer = clamp_micros(days * kMicrosPerDay + cell.integer);
  return cell;
}

Cell from_julian(Cell cell) {
  constexpr int64_t kFirstGregorianDay = days_since_1970(1582, 10, 15);
  constexpr int64_t kJulianMarchOfYear0 = -719'470;
  const int64_t unit = cell.kind == CellKind::kDate ? 1 : kMicrosPerDay;
  const int64_t days = cell.integer / unit - (cell.integer % unit < 0 ? 1 : 0);
  if (days >= kFirstGregorianDay || days < kJulianMarchOfYear0) return cell;
  // Counted from March, the calendars differ only by the leap days of whole centuries.
  const int64_t year = ((days - kJulianMarchOfYear0) * 4 + 3) / 1'461;
  cell.integer += (2 - year / 100 + year / 400) * unit;
  return cell;
}

Cell half_float_cell(std::string_view bytes) {
  return Cell::of_real(arrow::util::Float16::FromLittleEndian(unsigned_bytes(bytes)).ToFloat(), CellKind::kFloat);
}

Cell time_of_day_cell(int64_t count, int64_t per_second, CellBlock& block) {
  if (count < 0 || count > 86'400 * per_second) refuse_damaged_parquet("a time lies outside the day");
  const int64_t seconds = count / per_second;
  const int64_t nanos = count % per_second * (1'000'000'000 / per_second);
  std::string text = fmt::format("{:02}:{:02}:{:02}", seconds / 3'600, seconds / 60 % 60, seconds % 60);
  if (nanos != 0) text += nanos % 1'000 == 0 ? fmt::format(".{:06}", nanos / 1'000) : fmt::format(".{:09}", nanos);
  return kept_string(text, block);
}

Cell uuid_cell(std::string_view bytes, CellBlock& block) {
  std::string text = to_hex(bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return kept_string(text, block);
}

Cell interval_cell(std::string_view bytes, CellBlock& block) {
  uint32_t parts[3] = {};
  bytes.copy(reinterpret_cast<char*>(parts), sizeof parts);
  const auto [months, days, millis] = parts;
  return kept_string(fmt::format("P{}M{}DT{}.{:03}S", months, days, millis / 1'000, millis % 1'000), block);
}

}  // namespace filedge::format
