#include "format/trailer_pattern.h"

#include <cctype>

namespace filedge::format {

std::optional<TrailerPattern> TrailerPattern::of(const pipeline::Reading& reading) {
  if (!reading.trailer) return std::nullopt;
  const std::string& text = reading.trailer->match;
  TrailerPattern pattern;
  pattern.regex_ = &compile_regex(text, reading.trailer->location);
  const bool starts_with_letter = text.starts_with('^') && std::isalnum(static_cast<unsigned char>(text[1])) != 0;
  if (starts_with_letter && text.find_first_of("?*{") != 2 && text.find('|') == std::string::npos)
    pattern.first_ = text[1];
  return pattern;
}

DataFault TrailerPattern::fault_amid_rows() {
  return {
      .problem = "this record matches the trailer, but is not the last",
      .remedy =
          "If two Files were joined, have each sent by itself. If it is a row, make trailer: {match: ...} narrower"};
}

}  // namespace filedge::format
