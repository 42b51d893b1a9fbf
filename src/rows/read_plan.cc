#include "rows/read_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "read/layout.h"
#include "read/secrecy.h"
#include "read/text/encoding.h"
#include "rows/protection/ciphers.h"

namespace filedge::rows {
namespace {

using pipeline::Column;
using pipeline::Format;
using pipeline::Reading;

std::unique_ptr<TimeZone> find_zone(const Reading& reading) {
  if (!reading.timezone || reading.timezone == "UTC") return nullptr;
  if (auto zone = TimeZone::find(*reading.timezone)) return zone;
  throw ConfigError(
      reading.timezone_location,
      fmt::format("unknown timezone {}. Use a name such as Europe/Berlin, or an offset such as \"+02:00\".{}",
                  quote(*reading.timezone), did_you_mean(*reading.timezone, TimeZone::names())));
}

bool has_positions(const Reading& reading) {
  return (reading.format == Format::kCsv && !reading.csv.layout.header) ||
         (reading.format == Format::kExcel && !reading.excel.layout.header);
}

void check_column(const Column& column, const Reading& reading) {
  if (has_positions(reading) && !read::parse_position(column.source)) {
    throw ConfigError(column.location,
                      fmt::format("with header: false, source is a position from 1, not {}.", quote(column.source)));
  }
  if (const auto problem = column.date_format ? find_pattern_problem(*column.date_format) : std::nullopt) {
    throw ConfigError(column.location,
                      fmt::format("cannot read dates with the date_format {}: {}. Write it like \"%d/%m/%Y\".",
                                  quote(*column.date_format), *problem));
  }
}

void check_operation_column(const Reading& reading) {
  const std::string& name = reading.cdc->operation_column;
  if (std::ranges::find(reading.columns, name, &Column::source) != reading.columns.end()) return;
  if (reading.format == Format::kFixedWidth || (has_positions(reading) && !read::parse_position(name))) {
    throw ConfigError(
        reading.columns[0].location,
        fmt::format("the File does not name its columns, so declare the operation_column {} too.", quote(name)));
  }
}

}  // namespace

void check_reading(const Reading& reading) {
  if (reading.encoding && !read::find_encoding(*reading.encoding)) {
    throw ConfigError(
        reading.encoding_location,
        fmt::format("unknown encoding {}. Use a name that iconv or Python knows.{}", quote(*reading.encoding),
                    did_you_mean(*reading.encoding, {"utf-8", "utf-16", "cp1252", "latin-1", "shift_jis"})));
  }
  find_zone(reading);
  for (const Column& column : reading.columns) check_column(column, reading);
  if (reading.cdc) check_operation_column(reading);
}

ReadPlan::ReadPlan(const Reading& declared, const ReadOptions& options)
    : reading(declared),
      zone(find_zone(declared)),
      declared_format(declared.format),
      is_redrop(options.is_redrop),
      describes_bad_rows(options.on_bad_record != nullptr),
      discards_values(options.discards_values),
      masks_secrets(options.masks_secrets) {
  const bool has_secrets = read::has_secrets(declared);
  columns.reserve(declared.columns.size());
  keys.reserve(declared.columns.size());
  for (const Column& column : declared.columns) {
    // A few rows out of their File say too little about its conventions for 1.250 to be taken at its face.
    columns.push_back({.column = column,
                       .zone = zone.get(),
                       .suggests_decimal_comma = is_redrop,
                       .accepts_nan = options.accepts_nan || column.is_protected(),
                       .accepts_infinity = options.accepts_infinity || column.is_protected(),
                       .always_accepts_iso = is_redrop,
                       .withholds_values = has_secrets,
                       .discards_values = discards_values});
    is_secret.push_back(has_secrets && read::secret_read_by(column, declared) != nullptr);
    if (!masks_secrets) keys.push_back(load_keys(column));
  }
  if (is_redrop) {
    reading.format = Format::kNdjson;
    reading.encoding.reset();
  }
  if (!reading.cdc) return;

  if (has_secrets) {
    nonce_key.resize(kKeyBytes);
    fill_randomly(nonce_key);
  }

  const std::string& name = reading.cdc->operation_column;
  operation_column = std::ranges::find(reading.columns, name, &Column::source) - reading.columns.begin();
  if (operation_column == reading.columns.size()) reading.columns.push_back({.source = name});
  for (Column& column : reading.columns) column.required = false;
  reading.columns[*operation_column].required = true;
  for (const auto* identifying : {&reading.cdc->keys, &reading.cdc->sequence}) {
    for (const size_t index : *identifying) reading.columns[index].required = columns[index].column.required = true;
  }
}

DataFault ReadPlan::without_secrets(DataFault fault) const {
  if (!read::has_secrets(reading)) return fault;
  if (fault.value) fault.problem = "the text (withheld) " + fault.problem;
  fault.value.reset();
  const std::string name = read::loose_name(fault.column);
  if (std::ranges::none_of(reading.columns,
                           [&](const Column& column) { return read::loose_name(column.source) == name; })) {
    fault.column.clear();
  }
  return fault;
}

}  // namespace filedge::rows
