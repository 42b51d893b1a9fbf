#include "format/csv/csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::format {
namespace {

using config::Node;

constexpr std::string_view kExtensions[] = {".csv", ".tsv"};

char parse_character(const Node& node) {
  const std::string& text = node.as_name();
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text[0] == '\n' || text[0] == '\r' || (text[0] & 0x80) != 0) {
    node.fail(fmt::format("{} must be one ASCII character, or the word tab, not {}.", quote(node.key), quote(text)));
  }
  return text[0];
}

std::string parse_delimiter(const Node& node) {
  constexpr size_t kLongest = 16;
  const std::string& text = node.as_name();
  if (text == "tab" || text == "\\t") return "\t";
  if (text.size() > kLongest || text.find_first_of("\r\n") != std::string::npos) {
    node.fail(fmt::format("the delimiter must be at most {} bytes on one line, or the word tab, not {}.", kLongest,
                          quote(text)));
  }
  // These can only be names, or escapes that the YAML did not read as such.
  if (text.size() > 1 &&
      (text[0] == '\\' || ascii_lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos)) {
    node.fail(
        fmt::format("write the delimiter itself, such as \";\" or \"\\x01\" in double quotes, not {}.", quote(text)));
  }
  return text;
}

void parse_options(const Node* block, pipeline::Reading& reading) {
  if (!block) return;
  block->allow_keys({"delimiter", "quote", "escape", "header", "skip_rows", "skip_footer"});
  reading.layout = parse_layout(*block);
  pipeline::CsvOptions& csv = reading.csv;
  if (const Node* node = block->find("delimiter")) csv.delimiter = parse_delimiter(*node);
  if (const Node* node = block->find("escape")) csv.escape = parse_character(*node);
  if (const Node* node = block->find("quote")) {
    const bool none = node->as_string().empty() || ascii_lower(node->text) == "none";
    csv.quote = none ? std::nullopt : std::optional(parse_character(*node));
  }
  const auto is_taken = [&](char c) { return c == csv.quote || c == csv.escape; };
  if (csv.delimiter && std::ranges::any_of(*csv.delimiter, is_taken)) {
    block->at("delimiter").fail("the delimiter must differ from the quote and the escape.");
  }
}

}  // namespace

constinit const Format kCsv{.name = "csv",
                            .extensions = kExtensions,
                            .open = open_csv,
                            .parse_options = parse_options,
                            .is_text = true,
                            .is_grid = true};

}  // namespace filedge::format
