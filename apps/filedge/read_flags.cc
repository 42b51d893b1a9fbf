#include "read_flags.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "format/excel/excel.h"
#include "format/infer/file_format.h"
#include "format/rows/file_reader.h"
#include "store/store.h"

namespace filedge::app {
namespace {

using format::Format;

}  // namespace

std::vector<cli::Option> ReadFlags::options() {
  return {
      {.names = "--format",
       .target = &format,
       .help = "The File's format",
       .value_name = "FORMAT",
       .choices = format::format_names()},
      {.names = "--encoding",
       .target = &encoding,
       .help = "The encoding of a text File, such as cp1252",
       .value_name = "NAME"},
      {.names = "--sheet",
       .target = &sheet,
       .help = "A workbook's sheet: its name, or its index from 0",
       .value_name = "SHEET"},
  };
}

pipeline::Reading ReadFlags::applied_to(pipeline::Reading reading) const {
  if (format && format != reading.format->name) {
    reading.format = format_of("");
    reading.layout = {};
  }
  const bool has_widths =
      std::ranges::any_of(reading.columns, [](const pipeline::Column& column) { return column.width > 0; });
  if (reading.format->has_fixed_widths && !has_widths) {
    throw ConfigError(
        "a fixed-width File can only be read with a pipeline.yaml that gives each column's start and width.");
  }
  if (encoding) {
    reading.encoding = encoding;
    reading.encoding_location = {.file = "--encoding"};
  }
  if (sheet) {
    if (reading.format != &format::kExcel) throw cli::UsageError("--sheet is only for the excel format.");
    reading.excel = {*sheet};
    if (!sheet->empty() && sheet->size() < 10 && sheet->find_first_not_of("0123456789") == std::string::npos) {
      reading.excel.sheet = int64_t{std::stoi(*sheet)};
    }
  }
  rows::check_reading(reading);
  return reading;
}

std::string path_in_directory(const std::string& file, const std::string& directory,
                              const pipeline::Pipeline& pipeline) {
  if (!directory.empty()) {
    const std::string root = join_path(store::canonical_location(directory), "");
    const std::string path = join_path(store::canonical_location(parent_folder(file)), base_name(file));
    if (path.starts_with(root)) return path.substr(root.size());
  }
  const auto is_from_path = [](const pipeline::Column& column) {
    return column.comes_from(pipeline::Supplied::From::kPath);
  };
  const std::vector<std::string> pattern = split(pipeline.file_pattern.value_or("*"), '/');
  if (std::ranges::none_of(pipeline.reading.columns, is_from_path) || std::ranges::count(pattern, "**") > 0)
    return file;
  const std::vector<std::string> parts = split(file, '/');
  return join({parts.end() - std::min(std::ssize(parts), std::ssize(pattern)), parts.end()}, "/");
}

pipeline::Reading ReadFlags::for_file(const std::string& path) const { return applied_to({.format = format_of(path)}); }

const Format* ReadFlags::format_of(const std::string& path) const {
  for (const Format* each : format::all_formats()) {
    if (format == each->name) return each;
  }
  return infer::format_of(path, encoding);
}

}  // namespace filedge::app
