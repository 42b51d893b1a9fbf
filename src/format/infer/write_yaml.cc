#include "format/infer/write_yaml.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/config/variables.h"
#include "base/config/yaml_text.h"
#include "base/file.h"
#include "base/text.h"
#include "format/csv/csv.h"
#include "format/excel/excel.h"
#include "format/fixed_width/fixed_width.h"
#include "format/infer/sample_path.h"

namespace filedge::infer {
namespace {

using pipeline::Percent;

// For a pipeline.yaml, where ${NAME} is a variable.
std::string scalar(std::string_view text) { return config::yaml_text(config::escape_variables(text)); }

std::string list(const std::vector<std::string>& texts) {
  std::vector<std::string> scalars(texts.size());
  std::ranges::transform(texts, scalars.begin(), scalar);
  return "[" + join(scalars, ", ") + "]";
}

std::string column_yaml(const pipeline::Column& column, const Note& note) {
  std::string yaml = fmt::format("  - source: {}\n", scalar(column.source));
  const auto add = [&](std::string_view key, const auto& value) { yaml += fmt::format("    {}: {}\n", key, value); };
  if (column.position) add("position", *column.position);
  add("dest", scalar(column.dest));
  add("type", scalar(column.type.to_string()) + (note.confidence == Confidence::kHigh ? "" : "  # " + to_string(note)));
  add("required", column.required);
  if (column.width > 0) {
    add("start", column.start);
    add("width", column.width);
  }
  if (column.refuses_leading_zeros) add("leading_zeros", "refuse");
  if (column.decimal_separator) add("decimal_separator", scalar({&*column.decimal_separator, 1}));
  if (column.percent != Percent::kRefuse) add("percent", column.percent == Percent::kFraction ? "fraction" : "number");
  if (column.date_format) add("date_format", scalar(*column.date_format));
  if (column.binary_as_base64) add("binary", "base64");
  if (!column.null_values.empty()) add("null_values", list(column.null_values));
  return yaml;
}

// The block named after the format, if anything in it is set.
std::string format_block(const pipeline::Reading& reading) {
  std::string yaml;
  const auto add = [&](std::string_view key, const auto& value) { yaml += fmt::format("  {}: {}\n", key, value); };
  pipeline::TableLayout layout = reading.layout;
  if (reading.format == &format::kCsv) {
    const pipeline::CsvOptions& csv = reading.csv;
    if (csv.delimiter) add("delimiter", csv.delimiter == "\t" ? "tab" : scalar(*csv.delimiter));
    if (csv.quote != '"') add("quote", csv.quote ? scalar({&*csv.quote, 1}) : "none");
    if (csv.escape) add("escape", scalar({&*csv.escape, 1}));
  } else if (reading.format == &format::kExcel) {
    const auto* name = std::get_if<std::string>(&reading.excel.sheet);
    add("sheet", name ? scalar(*name) : std::to_string(std::get<int64_t>(reading.excel.sheet)));
  } else if (reading.format == &format::kFixedWidth) {
    const pipeline::FixedWidthOptions& fixed = reading.fixed_width;
    if (fixed.counts_bytes) add("unit", "bytes");
    if (fixed.record_length) add("record_length", *fixed.record_length);
    if (fixed.skip_rows > 0) layout.skip_rows = fixed.skip_rows;
    layout.skip_footer = fixed.skip_footer;
  }
  if (!layout.header) add("header", false);
  if (layout.skip_rows) add("skip_rows", *layout.skip_rows);
  if (layout.skip_footer) add("skip_footer", *layout.skip_footer);
  return yaml.empty() ? "" : fmt::format("{}:\n{}", reading.format->name, yaml);
}

std::string reading_yaml(const Inference& inference, bool with_format_block) {
  const pipeline::Reading& reading = inference.reading;
  std::string yaml = with_format_block ? format_block(reading) : "";
  if (reading.trailer) yaml += fmt::format("trailer:\n  match: {}\n", scalar(reading.trailer->match));
  yaml += "columns:\n";
  for (size_t i = 0; i < reading.columns.size(); ++i) yaml += column_yaml(reading.columns[i], inference.notes[i]);
  return yaml;
}

std::string connector_yaml(const Target& target) {
  const dest::Kind& destination = *target.destination;
  std::string yaml = fmt::format("connector:\n  type: {}\n", destination.name);
  if (!destination.new_file.empty()) {
    const std::string address = destination.file_scheme + join_path(target.folder, destination.new_file);
    yaml += fmt::format("  {}: {}\n", destination.keys[0].name, target.folder.empty() ? address : scalar(address));
  }
  // A URL may hold a password, and a secret's reference keeps that out of messages.
  for (const auto& [key, variable, is_required] : destination.keys) {
    if (variable.empty()) continue;
    yaml += key == "url" ? fmt::format("  url: env:{}\n", variable) : fmt::format("  {}: ${{{}}}\n", key, variable);
  }
  return yaml;
}

// Editors end the path at a space, so it is then written as a URL.
std::string schema_line() {
  const std::string root = parent_folder(parent_folder(canonical_path("/proc/self/exe")));
  const std::string path = join_path(root, "share/filedge/schemas/pipeline.schema.json");
  std::string escaped;
  for (const unsigned char c : path) {
    const bool is_plain = c < 0x80 && (std::isalnum(c) != 0 ||
                                       std::string_view("/._-").find(static_cast<char>(c)) != std::string_view::npos);
    escaped += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return fmt::format("# yaml-language-server: $schema={}{}\n", escaped == path ? "" : "file://", escaped);
}

void check_width(const Inference& inference, const dest::Kind& destination) {
  constexpr size_t kOwnColumns = 2;
  const auto count = std::ssize(inference.reading.columns);
  if (count + kOwnColumns <= destination.most_columns) return;
  throw ConfigError(
      fmt::format("the File has {}, and a table in {} holds at most {} besides Filedge's own two. "
                  "Pass --connector duckdb, which has no such limit.",
                  count_of(count, "column"), destination.title,
                  count_of(static_cast<int64_t>(destination.most_columns - kOwnColumns), "column")));
}

}  // namespace

std::string to_string(const Note& note) {
  constexpr const char* kWords[] = {"high", "low", "ambiguous"};  // in the order of Confidence
  return kWords[static_cast<int>(note.confidence)] + (note.reason.empty() ? "" : ": " + printable(note.reason));
}

std::string columns_yaml(const Inference& inference) {
  // A sheet's block always names it, which the columns do not depend on.
  const pipeline::TableLayout& sheet = inference.reading.layout;
  return reading_yaml(inference, inference.reading.format != &format::kExcel || !sheet.header || sheet.skip_rows);
}

std::string pipeline_yaml(const Inference& inference, const std::string& path, const Target& target) {
  check_width(inference, *target.destination);
  const pipeline::Reading& reading = inference.reading;
  std::string yaml = schema_line() + fmt::format("format: {}\n", reading.format->name);
  if (reading.encoding) yaml += fmt::format("encoding: {}\n", scalar(*reading.encoding));
  if (const auto pattern = pattern_for(path, reading.format))
    yaml += fmt::format("file_pattern: {}\n", scalar(*pattern));
  yaml += fmt::format("dest_table: {}\n", scalar(target.table));
  return yaml + connector_yaml(target) + reading_yaml(inference, true);
}

std::string registry_entry_yaml(const std::vector<std::pair<std::string, std::string>>& keys) {
  std::string yaml;
  for (const auto& [key, value] : keys) yaml += fmt::format("{}: {}\n", key, config::yaml_text(value));
  return yaml;
}

}  // namespace filedge::infer
