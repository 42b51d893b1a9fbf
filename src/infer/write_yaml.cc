#include "infer/write_yaml.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "pipeline/extensions.h"
#include "pipeline/names.h"

namespace filedge::infer {
namespace {

using pipeline::Format;

bool needs_quotes(std::string_view text) {
  constexpr std::string_view kKeywords[] = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
  const std::string lower = ascii_lower(text);
  return lower.empty() || lower[0] < '_' || std::ranges::count(kKeywords, lower) > 0 ||
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos;
}

// Reads back as the same string in a pipeline.yaml, where ${NAME} is a variable. Shows no control character raw.
std::string scalar(std::string_view text) {
  if (!needs_quotes(text)) return std::string(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
    if (text.starts_with("${")) quoted += '$';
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

std::string column_yaml(const pipeline::Column& column, const Note& note) {
  std::string yaml = fmt::format("  - source: {}\n    dest: {}\n    type: {}{}\n    required: {}\n",
                                 scalar(column.source), scalar(column.dest), scalar(column.type.to_string()),
                                 note.confidence == Confidence::kHigh ? "" : "  # " + to_string(note), column.required);
  if (column.decimal_separator) yaml += fmt::format("    decimal_separator: \"{}\"\n", *column.decimal_separator);
  if (column.date_format) yaml += fmt::format("    date_format: {}\n", scalar(*column.date_format));
  return yaml;
}

std::string format_settings(const pipeline::Reading& reading) {
  std::string yaml = fmt::format("format: {}\n", to_string(reading.format));
  if (reading.encoding) yaml += fmt::format("encoding: {}\n", scalar(*reading.encoding));
  const bool is_excel = reading.format == Format::kExcel;
  if (is_excel) {
    const auto* name = std::get_if<std::string>(&reading.excel.sheet);
    yaml +=
        "excel:\n  sheet: " + (name ? scalar(*name) : std::to_string(std::get<int64_t>(reading.excel.sheet))) + "\n";
  }
  if (const auto footer = (is_excel ? reading.excel.layout : reading.csv.layout).skip_footer) {
    yaml += fmt::format("{}  skip_footer: {}\n", is_excel ? "" : "csv:\n", *footer);
  }
  return yaml;
}

// Nothing if `run` takes a File of this name unasked.
std::optional<std::string> pattern_for(const std::string& name, Format format) {
  if (pipeline::format_by_extension(name) == format) return std::nullopt;
  // With the one before it, if it is a compressor's.
  const std::string lower = ascii_lower(name);
  const size_t end = lower.ends_with(".gz") || lower.ends_with(".zst") ? lower.rfind('.') : lower.size();
  const std::string extension = name.substr(std::min(lower.substr(0, end).rfind('.'), end));
  return extension.find_first_of("*?[\\") == std::string::npos ? "*" + extension : "*";
}

}  // namespace

std::string table_for(const std::string& name) {
  const std::string stem = name.substr(0, name.find('.'));
  const size_t last = stem.find_last_not_of("0123456789-_ ");
  const std::string table = last == std::string::npos ? "" : pipeline::usable_name(stem.substr(0, last + 1));
  // SQLite keeps such names for itself.
  return table.empty() || table.starts_with("sqlite_") ? "data" : table;
}

std::string to_string(const Note& note) {
  constexpr const char* kWords[] = {"high", "low", "ambiguous"};  // in the order of Confidence
  return kWords[static_cast<int>(note.confidence)] + (note.reason.empty() ? "" : ": " + printable(note.reason));
}

std::string columns_yaml(const Inference& inference) {
  const pipeline::Reading& reading = inference.reading;
  std::vector<std::string> markers(reading.null_values.size());
  std::ranges::transform(reading.null_values, markers.begin(), scalar);
  std::string yaml = markers.empty() ? "" : fmt::format("null_values: [{}]\n", join(markers, ", "));
  yaml += "columns:\n";
  for (size_t i = 0; i < reading.columns.size(); ++i) yaml += column_yaml(reading.columns[i], inference.notes[i]);
  return yaml;
}

std::string pipeline_yaml(const Inference& inference, const std::string& path,
                          const std::optional<std::string>& table) {
  const std::string name = base_name(path);
  std::string yaml = format_settings(inference.reading);
  if (const auto pattern = pattern_for(name, inference.reading.format))
    yaml += "file_pattern: " + scalar(*pattern) + "\n";
  yaml += fmt::format("dest_table: {}\nconnector:\n  type: sqlite\n  url: sqlite:///dest.db\n",
                      scalar(table.value_or(table_for(name))));
  return yaml + columns_yaml(inference);
}

}  // namespace filedge::infer
