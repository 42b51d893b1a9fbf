#include "format/trailer_pattern.h"

#include <algorithm>
#include <cctype>

#include "format/format.h"
#include "format/totals.h"

namespace filedge::format {

std::optional<TrailerPattern> TrailerPattern::of(const pipeline::Reading& reading) {
  if (!reading.trailer) return std::nullopt;
  const std::string& text = reading.trailer->match;
  TrailerPattern pattern;
  pattern.regex_ = &compile_regex(text, reading.trailer->location);
  pattern.has_fields_ = reading.format->is_grid;
  const bool starts_with_letter = text.starts_with('^') && std::isalnum(static_cast<unsigned char>(text[1])) != 0;
  if (starts_with_letter && text.find_first_of("?*{") != 2 && text.find('|') == std::string::npos)
    pattern.first_ = text[1];
  return pattern;
}

bool TrailerPattern::matches(std::string_view record) const {
  if (!has_fields_) return is_in(record);
  const auto ends_value = [](char c) { return c == ',' || c == ';' || c == '|' || c == '\t' || c == '"'; };
  const std::string_view rest(std::ranges::find_if_not(record, ends_value), record.end());
  if (!is_in(record) && (rest.size() == record.size() || !is_in(rest))) return false;
  const std::string_view value(rest.begin(), std::ranges::find_if(rest, ends_value));
  return value.empty() || is_total(value) || !is_in(value.substr(0, value.size() - 1));
}

DataFault TrailerPattern::fault_amid_rows() {
  return {
      .problem = "this record looks like a trailer amid the rows",
      .remedy =
          "If two Files were joined, have each sent by itself. If it is a row, make trailer: {match: ...} narrower"};
}

}  // namespace filedge::format
