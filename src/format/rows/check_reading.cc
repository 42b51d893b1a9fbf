#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/format.h"
#include "format/layout.h"
#include "format/regex/regex.h"
#include "format/rows/read_plan.h"
#include "format/secrecy.h"
#include "format/text/encoding.h"

namespace filedge::rows {
namespace {

using pipeline::Column;
using pipeline::Reading;

bool has_positions(const Reading& reading) { return reading.format->is_grid && !reading.layout.header; }

void check_date_format(const Column& column) {
  if (const auto problem = column.date_format ? find_pattern_problem(*column.date_format) : std::nullopt) {
    throw ConfigError(column.location,
                      fmt::format("cannot read dates with the date_format {}: {}. Write it like \"%d/%m/%Y\".",
                                  quote(*column.date_format), *problem));
  }
}

void check_supplied(Column column, const TimeZone* zone) {
  if (column.supplied->pattern) format::compile_regex(*column.supplied->pattern, column.location);
  column.decimal_separator = '.';
  if (column.comes_from(pipeline::Supplied::From::kConstant))
    convert_setting(column.supplied->constant, column, zone, column.location);
}

void check_trailer(const pipeline::Trailer& trailer) {
  format::compile_regex(trailer.match, trailer.location);
  const auto check = [](const pipeline::TrailerField& field) {
    if (field.pattern) format::compile_regex(*field.pattern, field.location);
  };
  if (trailer.count) check(*trailer.count);
  for (const auto& [column, field] : trailer.sums) check(field);
}

void check_no_exposure(const Column& secret, const Reading& reading) {
  for (const Column& column : reading.columns) {
    if (column.is_protected() || !format::overlap(column, secret, reading.format)) continue;
    throw ConfigError(
        column.location,
        fmt::format(
            "the column {} would store in the clear what {} protects. {} an encrypt: or hash: block, or leave it out.",
            quote(column.dest), quote(secret.dest),
            column.type.id == pipeline::TypeId::kJson ? "Make it a string with" : "Give it"));
  }
}

void check_operation_column(const Reading& reading) {
  const std::string& name = reading.cdc->operation_column;
  if (std::ranges::find(reading.columns, name, &Column::source) != reading.columns.end()) return;
  if (reading.format->has_fixed_widths || (has_positions(reading) && !format::parse_position(name))) {
    throw ConfigError(
        reading.columns[0].location,
        fmt::format("the File does not name its columns, so declare the operation_column {} too.", quote(name)));
  }
}

}  // namespace

void check_reading(const Reading& reading) {
  if (reading.encoding && !format::find_encoding(*reading.encoding)) {
    throw ConfigError(
        reading.encoding_location,
        fmt::format("unknown encoding {}. Use a name that iconv or Python knows.{}", quote(*reading.encoding),
                    did_you_mean(*reading.encoding, {"utf-8", "utf-16", "cp1252", "latin-1", "shift_jis"})));
  }
  const std::unique_ptr<TimeZone> zone = find_zone(reading);
  for (const Column& column : reading.columns) {
    check_date_format(column);
    if (column.supplied) check_supplied(column, zone.get());
    if (column.check) static_cast<void>(ValueChecker(column, zone.get()));
    if (column.is_protected()) check_no_exposure(column, reading);
  }
  if (reading.trailer) check_trailer(*reading.trailer);
  if (reading.cdc) check_operation_column(reading);
}

}  // namespace filedge::rows
