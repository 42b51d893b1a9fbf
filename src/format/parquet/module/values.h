// Parquet's stored values as cells. Where a cell needs bytes of its own, `block` keeps them.
#pragma once

#include <cstring>
#include <string_view>

#include "format/cell_block.h"

namespace filedge::format {

// An empty one is a string, and not NULL.
inline Cell clean_text(std::string_view text) {
  return Cell::of_text(text, text.empty() ? CellKind::kJsonString : CellKind::kText);
}

// `bytes` must be padded.
inline Cell text_or_binary(std::string_view bytes) {
  // Most text is ASCII. A high bit in the bytes past its end only costs the full check.
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes.size(); i += 16) {
    uint64_t words[2];
    std::memcpy(words, bytes.data() + i, sizeof words);
    bits |= words[0] | words[1];
  }
  const bool is_text = (bits & 0x8080'8080'8080'8080) == 0 || is_utf8(bytes);
  return is_text ? clean_text(bytes) : Cell::of_text(bytes, CellKind::kBinary);
}

Cell decimal_cell(__int128 digits, int scale, CellBlock& block);
// From big-endian two's complement.
Cell decimal_cell(std::string_view bytes, int scale, CellBlock& block);

// What is too far off for 64 bits stays out of range, and does not wrap around.
int64_t clamp_micros(__int128 micros);
Cell nanos_cell(int64_t nanos, CellKind kind);
// Nanoseconds of the day in 64 bits, then the Julian day in 32.
Cell int96_cell(std::span<const uint32_t, 3> words);

// A date or timestamp with the year, month and day that it has in the Julian calendar, if that was then in use.
Cell from_julian(Cell cell);

Cell half_float_cell(std::string_view bytes);

// These have no type of their own in Filedge, so they become their usual text.
Cell time_of_day_cell(int64_t count, int64_t per_second, CellBlock& block);
Cell uuid_cell(std::string_view bytes, CellBlock& block);
Cell interval_cell(std::string_view bytes, CellBlock& block);

}  // namespace filedge::format
