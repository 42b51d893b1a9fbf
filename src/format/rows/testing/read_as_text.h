// For tests and fuzzers: reads bytes by a few lines of pipeline.yaml, and shows the outcome as text.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/text.h"
#include "format/rows/file_reader.h"
#include "format/rows/value_text.h"
#include "ingest/pipeline/yaml/pipeline_yaml.h"

namespace filedge::rows {

using Lines = std::vector<std::string>;

// `columns` is like {"id integer", "due date, required: false"}; `settings` are top-level lines.
inline pipeline::Reading reading_of(std::string_view format, const Lines& columns, std::string_view settings = "") {
  std::string yaml = fmt::format(
      "format: {}\ndest_table: t\nconnector: {{type: sqlite, url: 'sqlite:///t'}}\n{}\ncolumns:\n", format, settings);
  for (size_t i = 0; i < columns.size(); ++i) {
    const size_t space = columns[i].find(' ');
    yaml += fmt::format("- {{source: '{}', dest: c{}, type: {}}}\n", columns[i].substr(0, space), i,
                        columns[i].substr(space + 1));
  }
  pipeline::Reading reading = pipeline::parse_pipeline(yaml, "pipeline.yaml").reading;
  check_reading(reading);
  return reading;
}

inline std::string show_value(const ColumnView& column, size_t row) {
  if (column.is_null(row)) return "NULL";
  std::string text = text_of(column, row);
  if (column.type.id == pipeline::TypeId::kTimestamp) text.resize(text.size() - std::string_view("+00:00").size());
  return text;
}

// A line for each row, its values joined by |; then "! …" for each bad row, and "!! …" for a fault that ends the File.
inline Lines read_once(const pipeline::Reading& reading, const std::string& bytes, ReadOptions options) {
  Lines rows;
  Lines faults;
  options.shows_file_text = true;
  options.on_bad_row = [&](const DataFault& fault) { faults.push_back("! " + fault.to_string()); };
  const auto input = store::memory_input("data", bytes);
  FileReader reader(reading, *input, options);
  for (bool has_more = true; has_more;) {
    try {
      const std::optional<Batch> batch = reader.next();
      has_more = batch.has_value();
      for (size_t row = 0; has_more && row < batch->size; ++row) {
        Lines values;
        if (batch->operations != nullptr) values.emplace_back(1, "IUD"[static_cast<int>(batch->operations[row])]);
        for (const ColumnView& column : batch->columns) values.push_back(show_value(column, row));
        rows.push_back(join(values, "|"));
      }
    } catch (const StartOver&) {
      rows.clear();
      faults.clear();
    } catch (const DataError& error) {
      return {std::string("!! ") + error.what()};
    }
  }
  rows.insert(rows.end(), faults.begin(), faults.end());
  return rows;
}

}  // namespace filedge::rows
