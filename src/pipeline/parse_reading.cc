#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "pipeline/parse_internal.h"

namespace filedge::pipeline {
namespace {

using config::Node;

// In the order of Format.
const std::vector<std::string> kFormatNames = {"csv", "ndjson", "parquet", "fixed_width", "excel"};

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

TableLayout parse_layout(const Node& block) {
  TableLayout layout;
  if (const Node* node = block.find("header")) layout.header = node->as_bool();
  if (const Node* node = block.find("skip_rows")) layout.skip_rows = node->as_integer(0);
  if (const Node* node = block.find("skip_footer")) layout.skip_footer = node->as_integer(0);
  return layout;
}

CsvOptions parse_csv(const Node& block) {
  block.allow_keys({"delimiter", "quote", "escape", "header", "skip_rows", "skip_footer"});
  CsvOptions csv{.layout = parse_layout(block)};
  if (const Node* node = block.find("delimiter")) csv.delimiter = parse_delimiter(*node);
  if (const Node* node = block.find("escape")) csv.escape = parse_character(*node);
  if (const Node* node = block.find("quote")) {
    const bool none = node->as_string().empty() || ascii_lower(node->text) == "none";
    csv.quote = none ? std::nullopt : std::optional(parse_character(*node));
  }
  const auto is_taken = [&](char c) { return c == csv.quote || c == csv.escape; };
  if (csv.delimiter && std::ranges::any_of(*csv.delimiter, is_taken)) {
    block.at("delimiter").fail("the delimiter must differ from the quote and the escape.");
  }
  return csv;
}

ExcelOptions parse_excel(const Node& block) {
  block.allow_keys({"sheet", "header", "skip_rows", "skip_footer"});
  ExcelOptions excel{.layout = parse_layout(block)};
  const Node& sheet = block.at("sheet");
  if (!sheet.quoted && sheet.as_name().find_first_not_of("0123456789") == std::string::npos) {
    excel.sheet = sheet.as_integer(0);
  } else {
    excel.sheet = sheet.as_name();
  }
  return excel;
}

FixedWidthOptions parse_fixed_width(const Node& block, const std::vector<Column>& columns) {
  block.allow_keys({"unit", "skip_rows", "skip_footer", "record_length"});
  const TableLayout layout = parse_layout(block);
  FixedWidthOptions options{.skip_rows = layout.skip_rows.value_or(0), .skip_footer = layout.skip_footer};
  if (const Node* node = block.find("unit")) {
    options.counts_bytes = node->as_choice<bool>({{"characters", false}, {"bytes", true}});
  }
  if (const Node* node = block.find("record_length")) {
    constexpr int64_t kLongest = 16 << 20;
    options.record_length = node->as_integer(1, kLongest);
    for (const Column& column : columns) {
      const int end = column.start + column.width - 1;
      if (end > options.record_length) {
        node->fail(fmt::format("{} runs to position {}, past the record_length.", quote(column.source), end));
      }
    }
  }
  return options;
}

Trailer parse_trailer(const Node& block, Format format) {
  if (format == Format::kParquet) {
    block.fail("a Parquet File has no trailer record, and needs none: one that is cut short is always refused.");
  }
  block.allow_keys({"match"});
  const Node& match = block.at("match");
  return {match.as_name(), match.location};
}

// The block named after a format belongs to that format alone.
const Node* find_block(const Node& root, Format owner, Format format) {
  const Node* block = root.find(to_string(owner));
  if (block && owner != format) {
    block->fail(fmt::format("the {0}: block needs format: {0}, but the format is {1}.", block->key, to_string(format)));
  }
  return block;
}

}  // namespace

std::string to_string(Format format) { return kFormatNames[static_cast<size_t>(format)]; }

Reading parse_reading(const Node& root) {
  Reading reading{.format = static_cast<Format>(root.at("format").as_one_of(kFormatNames))};
  reading.columns = parse_columns(root, reading.format);

  if (const Node* block = find_block(root, Format::kCsv, reading.format)) reading.csv = parse_csv(*block);
  if (const Node* block = find_block(root, Format::kFixedWidth, reading.format)) {
    reading.fixed_width = parse_fixed_width(*block, reading.columns);
  }
  if (const Node* block = find_block(root, Format::kExcel, reading.format)) {
    reading.excel = parse_excel(*block);
  } else if (reading.format == Format::kExcel) {
    root.at("format").fail("format: excel needs a block that names the sheet, such as excel: {sheet: Orders}.");
  }

  if (const Node* block = root.find("trailer")) reading.trailer = parse_trailer(*block, reading.format);
  if (const Node* node = root.find("encoding")) {
    reading.encoding = node->as_name();
    reading.encoding_location = node->location;
  }
  if (const Node* node = root.find("timezone")) {
    reading.timezone = node->as_name();
    reading.timezone_location = node->location;
  }
  if (const Node* markers = root.find("null_values")) {
    for (const Node& marker : markers->as_list()) reading.null_values.push_back(marker.as_string());
  }
  return reading;
}

}  // namespace filedge::pipeline
