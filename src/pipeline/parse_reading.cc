#include <fmt/format.h>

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
  if (const Node* node = block.find("delimiter")) csv.delimiter = std::string(1, parse_character(*node));
  if (const Node* node = block.find("escape")) csv.escape = parse_character(*node);
  if (const Node* node = block.find("quote")) {
    const bool none = node->as_string().empty() || ascii_lower(node->text) == "none";
    csv.quote = none ? std::nullopt : std::optional(parse_character(*node));
  }
  if (csv.delimiter && (csv.delimiter->front() == csv.quote || csv.delimiter->front() == csv.escape)) {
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

FixedWidthOptions parse_fixed_width(const Node& block) {
  block.allow_keys({"unit", "skip_rows", "skip_footer"});
  const TableLayout layout = parse_layout(block);
  const Node* unit = block.find("unit");
  return {.counts_bytes = unit && unit->as_choice<bool>({{"characters", false}, {"bytes", true}}),
          .skip_rows = layout.skip_rows.value_or(0),
          .skip_footer = layout.skip_footer};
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
    reading.fixed_width = parse_fixed_width(*block);
  }
  if (const Node* block = find_block(root, Format::kExcel, reading.format)) {
    reading.excel = parse_excel(*block);
  } else if (reading.format == Format::kExcel) {
    root.at("format").fail("format: excel needs a block that names the sheet, such as excel: {sheet: Orders}.");
  }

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
