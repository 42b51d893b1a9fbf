#include "infer/write_yaml.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "config/variables.h"
#include "infer/sample_path.h"

namespace filedge::infer {
namespace {

using pipeline::Format;
using pipeline::Percent;

bool needs_quotes(std::string_view text) {
  constexpr std::string_view kKeywords[] = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
  const std::string lower = ascii_lower(text);
  return lower.empty() || lower[0] < '_' || std::ranges::count(kKeywords, lower) > 0 ||
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos;
}

// Reads back as the same string in any YAML reader, and shows no control character raw.
std::string literal(std::string_view text) {
  if (!needs_quotes(text)) return std::string(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
    const std::string_view character = text.substr(0, size > 0 ? size : 1);
    text.remove_prefix(character.size());
    if (size <= 0) c = 0xFFFD;
    if (size <= 0 || (c != ' ' && utf8proc_category(c) >= UTF8PROC_CATEGORY_ZS) ||
        utf8proc_category(c) == UTF8PROC_CATEGORY_CN) {
      quoted += c > 0xFFFF ? fmt::format("\\U{:08X}", c) : fmt::format("\\u{:04X}", c);
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += character;
    }
  }
  return quoted + '"';
}

// For a pipeline.yaml, where ${NAME} is a variable.
std::string scalar(std::string_view text) { return literal(config::escape_variables(text)); }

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
  pipeline::TableLayout layout;
  if (reading.format == Format::kCsv) {
    const pipeline::CsvOptions& csv = reading.csv;
    if (csv.delimiter) add("delimiter", csv.delimiter == "\t" ? "tab" : scalar(*csv.delimiter));
    if (csv.quote != '"') add("quote", csv.quote ? scalar({&*csv.quote, 1}) : "none");
    if (csv.escape) add("escape", scalar({&*csv.escape, 1}));
    layout = csv.layout;
  } else if (reading.format == Format::kExcel) {
    const auto* name = std::get_if<std::string>(&reading.excel.sheet);
    add("sheet", name ? scalar(*name) : std::to_string(std::get<int64_t>(reading.excel.sheet)));
    layout = reading.excel.layout;
  } else if (reading.format == Format::kFixedWidth) {
    const pipeline::FixedWidthOptions& fixed = reading.fixed_width;
    if (fixed.counts_bytes) add("unit", "bytes");
    if (fixed.record_length) add("record_length", *fixed.record_length);
    if (fixed.skip_rows > 0) layout.skip_rows = fixed.skip_rows;
    layout.skip_footer = fixed.skip_footer;
  }
  if (!layout.header) add("header", false);
  if (layout.skip_rows) add("skip_rows", *layout.skip_rows);
  if (layout.skip_footer) add("skip_footer", *layout.skip_footer);
  return yaml.empty() ? "" : to_string(reading.format) + ":\n" + yaml;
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
  const Destination& destination = *target.destination;
  std::string yaml = fmt::format("connector:\n  type: {}\n", destination.type);
  if (!destination.file.empty()) {
    const std::string address = destination.file_scheme + join_path(target.folder, destination.file);
    yaml += fmt::format("  {}: {}\n", destination.file_key, target.folder.empty() ? address : scalar(address));
  }
  // A URL may hold a password, and a secret's reference keeps that out of messages.
  for (const auto& [key, variable] : destination.variables) {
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

void check_width(const Inference& inference, const Destination& destination) {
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
  const pipeline::TableLayout& sheet = inference.reading.excel.layout;
  return reading_yaml(inference, inference.reading.format != Format::kExcel || !sheet.header || sheet.skip_rows);
}

std::string pipeline_yaml(const Inference& inference, const std::string& path, const Target& target) {
  check_width(inference, *target.destination);
  const pipeline::Reading& reading = inference.reading;
  std::string yaml = schema_line() + fmt::format("format: {}\n", to_string(reading.format));
  if (reading.encoding) yaml += fmt::format("encoding: {}\n", scalar(*reading.encoding));
  if (const auto pattern = pattern_for(path, reading.format))
    yaml += fmt::format("file_pattern: {}\n", scalar(*pattern));
  yaml += fmt::format("dest_table: {}\n", scalar(target.table));
  return yaml + connector_yaml(target) + reading_yaml(inference, true);
}

std::string registry_entry_yaml(const std::vector<std::pair<std::string, std::string>>& keys) {
  std::string yaml;
  for (const auto& [key, value] : keys) yaml += fmt::format("{}: {}\n", key, literal(value));
  return yaml;
}

}  // namespace filedge::infer
