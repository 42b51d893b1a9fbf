// Rows that sum up a table, known by their labels. Loading them would count its values twice.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "format/cell.h"

namespace filedge::format {

// A row's first value, if that is text.
std::string_view label_of(std::span<const Cell> row);

// Such as `Grand Total`, `Total records: 5` or `TRAILER`, but not `Total Energies`. Amid the rows it may be data.
bool is_total(std::string_view label);

// A total wherever it stands.
bool is_subtotal(std::string_view label);
// False for nearly every other row's first field.
inline bool may_start_subtotal(std::string_view first) {
  if (first.size() < 8) return first.empty();
  uint16_t start = 0;
  std::memcpy(&start, first.data(), sizeof start);
  start |= 0x2020;
  return std::memcmp(&start, "su", 2) == 0 || std::memcmp(&start, "gr", 2) == 0 || first[0] == ' ';
}

// Totals are looked for in this many rows at a table's end. They have to be held together, so long rows are fewer:
// those within kLastRowsBytes, or else the last alone.
constexpr size_t kLastRows = 8;
constexpr size_t kLastRowsBytes = 32 << 10;
constexpr size_t kLongestTotal = 1 << 20;

struct LastRow {
  std::string label;
  bool is_note = false;  // a lone value in a wider table
  int64_t gap = 0;       // how many lines after the row before it starts
};

// Where the totals start, among a table's last rows. Only such as averages and notes follow them.
std::optional<size_t> find_totals(std::span<const LastRow> rows);

// For a row from there on. Its value is the label.
DataFault total_row_fault(std::string_view label, std::string remedy);
bool is_total_row_fault(const DataFault& fault);

}  // namespace filedge::format
