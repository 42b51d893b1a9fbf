#include "format/cell.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <cmath>
#include <cstring>
#include <iterator>

#include "format/calendar.h"

namespace filedge::format {
namespace {

void write_decimal(const Cell& cell, std::string& out) {
  __int128 digits = 0;
  std::memcpy(&digits, cell.data, sizeof digits);
  const auto bits = static_cast<unsigned __int128>(digits);
  fmt::format_to(std::back_inserter(out), "{}{:0{}}", digits < 0 ? "-" : "", digits < 0 ? -bits : bits,
                 cell.scale > 0 ? cell.scale + 1 : 1);
  if (cell.scale > 0) out.insert(out.size() - cell.scale, 1, '.');
  if (cell.scale < 0 && digits != 0) out.append(-cell.scale, '0');
}

// Fifteen digits, or all that a whole number needs; written out in full wherever a sheet would show them so.
void write_sheet_number(double value, std::string& out) {
  out = std::abs(value) >= 1e15 && value == std::trunc(value) ? fmt::format("{}", value)
                                                              : fmt::format("{:.15g}", value == 0 ? 0.0 : value);
  const size_t mark = out.find('e');
  if (mark == std::string::npos) return;
  const int exponent = std::stoi(out.substr(mark + 1));
  if (std::abs(exponent) > 20) return;
  out.resize(mark);
  std::erase(out, '.');
  const size_t sign = value < 0 ? 1 : 0;
  if (exponent > 0) {
    out.resize(sign + exponent + 1, '0');
  } else {
    out.insert(sign, "0." + std::string(-exponent - 1, '0'));
  }
}

void write_time(const Cell& cell, std::string& out) {
  char text[kMaxTimestampChars];
  if (cell.kind == CellKind::kDate ? !is_day_in_range(cell.integer) : !is_instant_in_range(cell.integer)) {
    out = fmt::format("{} {} from 1970", cell.integer, cell.kind == CellKind::kDate ? "days" : "microseconds");
  } else if (cell.kind == CellKind::kDate) {
    out.assign(text, write_date(text, static_cast<int32_t>(cell.integer)));
  } else {
    out.assign(text, write_timestamp(text, cell.integer));
    if (cell.scale != 0) {
      const bool has_fraction = out.find('.') != std::string::npos;
      out.insert(out.rfind('+'), fmt::format("{}{:03}", has_fraction ? "" : ".000000", cell.scale));
    }
    if (cell.kind == CellKind::kLocalTimestamp) out.resize(out.rfind('+'));
  }
}

bool is_ascii_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string_view text_of(const Cell& cell, std::string& scratch) {
  if (cell.has_text()) return cell.text();
  scratch.clear();
  const auto out = std::back_inserter(scratch);
  switch (cell.kind) {
    case CellKind::kBoolean: return cell.integer != 0 ? "true" : "false";
    case CellKind::kInteger: fmt::format_to(out, "{}", cell.integer); break;
    case CellKind::kUnsigned: fmt::format_to(out, "{}", static_cast<uint64_t>(cell.integer)); break;
    case CellKind::kDouble: fmt::format_to(out, "{}", cell.real); break;
    case CellKind::kFloat: fmt::format_to(out, "{}", static_cast<float>(cell.real)); break;
    case CellKind::kSheetNumber: write_sheet_number(cell.real, scratch); break;
    case CellKind::kDecimal: write_decimal(cell, scratch); break;
    case CellKind::kDate:
    case CellKind::kTimestamp:
    case CellKind::kLocalTimestamp: write_time(cell, scratch); break;
    default: break;
  }
  return scratch;
}

std::string text_of(const Cell& cell) {
  std::string scratch;
  return std::string(text_of(cell, scratch));
}

std::string_view trim_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  while (!text.empty() && (is_ascii_space(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_ascii_space(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_ascii_space(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_ascii_space(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool is_utf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

}  // namespace filedge::format
