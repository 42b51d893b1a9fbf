#include "format/excel/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "format/calendar.h"
#include "format/excel/xml.h"

namespace filedge::format {
namespace {

constexpr int64_t kMillisPerDay = 86'400'000;

// Those from 27 to 36 and from 50 up belong to East Asian and Thai editions.
Shown shown_by_built_in(uint32_t id) {
  const auto within = [id](uint32_t first, uint32_t last) { return id >= first && id <= last; };
  if (id == 46 || id == 79) return Shown::kDuration;
  if (id == 22 || id == 77) return Shown::kDateAndTime;
  if (within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80)) return Shown::kTime;
  return within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81) ? Shown::kDate : Shown::kNumber;
}

// The first section, in lower case, without literal text, colours and locales. A count of hours, minutes or
// seconds that does not wrap becomes "[".
std::string placeholders_of(std::string_view code) {
  std::string kept;
  for (size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else if (code[i] == '"' || code[i] == '[') {
      const size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      const std::string_view inside = code.substr(i + 1, end - i - 1);
      if (code[i] == '[' && !inside.empty() && inside.find_first_not_of("hmsHMS") == std::string_view::npos)
        kept += '[';
      i = end;
    } else {
      kept += code[i];
    }
  }
  return ascii_lower(kept);
}

// Takes a leading condition, such as [<=99999], off a section, and says whether the number meets it.
bool meets_condition(std::string_view& section, double number) {
  if (!section.starts_with("[<") && !section.starts_with("[>")) return true;
  const bool or_equal = section.substr(2).starts_with('=');
  double bound = 0;
  std::from_chars(section.begin() + (or_equal ? 3 : 2), section.end(), bound);
  const bool is_met = number == bound ? or_equal : (number < bound) == (section[1] == '<');
  section.remove_prefix(std::min(section.find(']'), section.size() - 1) + 1);
  return is_met;
}

// A section's literal text, with a NUL for each 0; nothing if it has any other placeholder.
std::optional<std::string> picture_of(std::string_view section) {
  std::string picture;
  bool is_quoted = false;
  for (size_t i = 0; i < section.size(); ++i) {
    const char c = section[i];
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::string_view("-+() ").find(c) != std::string_view::npos) {
      picture += c;
    } else if (c == '0') {
      picture += '\0';
    } else if (c == '\\' && i + 1 < section.size()) {
      picture += section[++i];
    } else if (c == '_') {
      ++i;  // only room
    } else {
      return std::nullopt;
    }
  }
  return picture;
}

// `code` is such as "dd/mm/yyyy" or "#,##0.00".
Shown shown_by(std::string_view code) {
  const std::string marks = placeholders_of(code);
  const auto has = [&](const char* any) { return marks.find_first_of(any) != std::string::npos; };
  if (has("[")) return Shown::kDuration;
  // In a time, zeros stand only for the fraction of a second. "Standard" is German for "General".
  const bool has_digits = has("#?") || (has("0") && marks.find("s.0") == std::string::npos && !has("y:"));
  if (has_digits || marks.starts_with("standard")) return Shown::kNumber;
  if (has("hs")) return has("yd") ? Shown::kDateAndTime : Shown::kTime;
  return has("ydm") ? Shown::kDate : Shown::kNumber;
}

NumberFormat format_of(std::string_view code) {
  constexpr size_t kLongestCode = 255;
  const std::string marks = placeholders_of(code);
  NumberFormat format{.shown = shown_by(code), .is_percent = marks.find('%') != std::string::npos};
  if (code.size() <= kLongestCode && std::ranges::count(marks, '0') > 1 && marks.find('.') == std::string::npos)
    format.padding = code;
  return format;
}

std::string clock_text(int64_t millis) {
  const int64_t seconds = std::abs(millis) / 1'000;
  return fmt::format("{}{:02}:{:02}:{:02}{}", millis < 0 ? "-" : "", seconds / 3'600, seconds / 60 % 60, seconds % 60,
                     millis % 1'000 == 0 ? "" : fmt::format(".{:03}000", std::abs(millis) % 1'000));
}

}  // namespace

class Styles::Reader : public XmlHandler {
 public:
  void start(std::string_view name, Attributes attributes) override {
    constexpr size_t kMostEntries = 1'000'000;
    // Both elements also appear in other lists, where they do not describe cells.
    in_formats_ |= name == "numFmts";
    in_cell_styles_ |= name == "cellXfs";
    const auto format_id = [&] { return parse_count(attributes["numFmtId"]).value_or(0); };
    if (in_formats_ && name == "numFmt") custom_[format_id()] = format_of(attributes["formatCode"]);
    if (in_cell_styles_ && name == "xf") format_ids_.push_back(format_id());
    if (custom_.size() + format_ids_.size() > kMostEntries) {
      throw DataError({.problem = "the workbook has more styles than the limit of 1,000,000",
                       .remedy = "Have it saved again by a spreadsheet program"});
    }
  }

  void end(std::string_view name) override {
    if (name == "numFmts") in_formats_ = false;
    if (name == "cellXfs") in_cell_styles_ = false;
  }

  void give_to(Styles& styles) const {
    std::unordered_map<uint32_t, uint32_t> places;
    for (const uint32_t id : format_ids_) {
      const auto [place, is_new] = places.emplace(id, styles.formats_.size());
      styles.styles_.push_back(place->second);
      if (!is_new) continue;
      const NumberFormat built_in{.shown = shown_by_built_in(id), .is_percent = id == 9 || id == 10};
      styles.formats_.push_back(custom_.contains(id) ? custom_.at(id) : built_in);
    }
  }

 private:
  std::unordered_map<uint32_t, NumberFormat> custom_;
  std::vector<uint32_t> format_ids_;
  bool in_formats_ = false;
  bool in_cell_styles_ = false;
};

Styles::Styles(Archive::Member member) {
  Reader reader;
  read_xml(std::move(member), reader);
  reader.give_to(*this);
}

std::optional<std::string> padded_text(double number, const NumberFormat& format) {
  if (format.padding.empty() || number < 0 || number >= 1e21 || number != std::trunc(number)) return std::nullopt;
  for (const std::string& text : split(format.padding, ';')) {
    std::string_view section = text;
    if (!meets_condition(section, number)) continue;
    std::optional<std::string> picture = picture_of(section);
    const size_t first = picture ? picture->find('\0') : std::string::npos;
    if (first == std::string::npos) break;
    std::string digits = text_of(Cell::of_real(number, CellKind::kSheetNumber));
    for (size_t i = picture->size(); i-- > first;) {
      if ((*picture)[i] != '\0') continue;
      (*picture)[i] = digits.empty() ? '0' : digits.back();
      if (!digits.empty()) digits.pop_back();
    }
    return picture->insert(first, digits);
  }
  return std::nullopt;
}

Cell cell_of_iso_time(std::string_view text, Shown shown, std::string& scratch) {
  const auto number_at = [&](size_t start, size_t size, char before) {
    if (text.size() < start + size || (start > 0 && text[start - 1] != before)) return -1;
    const std::optional<uint32_t> number = parse_count(text.substr(start, size));
    return number ? static_cast<int>(*number) : -1;
  };
  const int year = number_at(0, 4, 0);
  const int month = number_at(5, 2, '-');
  const int day = number_at(8, 2, '-');
  const bool has_day = is_calendar_day(year, month, day);
  const size_t start = has_day ? 11 : text.starts_with('T') ? 1 : 0;
  const int hour = number_at(start, 2, 'T');
  const int minute = number_at(start + 3, 2, ':');
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || number_at(start + 6, 2, ':') < 0)
    return Cell::of_text(text);
  double second = 0;
  const char* stop = std::from_chars(text.begin() + start + 6, text.end(), second, std::chars_format::fixed).ptr;
  const std::string_view zone(stop, text.end());
  if (second > 60 || (!zone.empty() && (zone != "Z" || !has_day))) return Cell::of_text(text);

  const int64_t millis = int64_t{hour * 60 + minute} * 60'000 + std::llround(second * 1'000);
  if (!has_day) return Cell::of_text(scratch = clock_text(millis));
  const int64_t since_1970 = days_since_1970(year, month, day) * kMillisPerDay + millis;
  if (zone.empty() && shown == Shown::kDate && since_1970 % kMillisPerDay == 0) {
    return Cell::of_integer(since_1970 / kMillisPerDay, CellKind::kDate);
  }
  return Cell::of_integer(since_1970 * 1'000, zone.empty() ? CellKind::kLocalTimestamp : CellKind::kTimestamp);
}

Cell cell_of_number(double number, Shown shown, bool counts_from_1904, std::string& scratch) {
  constexpr double kPastYear9999 = 3'000'000;
  const Cell plain = Cell::of_real(number, CellKind::kSheetNumber);
  if (shown == Shown::kNumber || std::abs(number) >= kPastYear9999) return plain;
  const int64_t millis = std::llround(number * kMillisPerDay);
  const bool has_no_day = std::abs(millis) < kMillisPerDay && (shown == Shown::kTime || !counts_from_1904);
  if (shown == Shown::kDuration || (has_no_day && millis >= 0)) return Cell::of_text(scratch = clock_text(millis));
  if (millis < 0 && (!counts_from_1904 || shown == Shown::kTime)) return plain;

  int64_t epoch = days_since_1970(1904, 1, 1);
  if (!counts_from_1904) {
    // The 1900 system has a 29 February 1900, which the calendar does not.
    constexpr int64_t kFalseLeapDay = 60;
    if (millis / kMillisPerDay == kFalseLeapDay) return Cell::of_text(scratch = "1900-02-29");
    epoch = days_since_1970(1899, 12, millis / kMillisPerDay < kFalseLeapDay ? 31 : 30);
  }
  if (shown == Shown::kDate && millis % kMillisPerDay == 0) {
    return Cell::of_integer(epoch + millis / kMillisPerDay, CellKind::kDate);
  }
  return Cell::of_integer(epoch * kMicrosPerDay + millis * 1'000, CellKind::kLocalTimestamp);
}

}  // namespace filedge::format
