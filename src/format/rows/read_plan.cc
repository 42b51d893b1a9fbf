#include "format/rows/read_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/envelope/connect_values.h"
#include "format/layout.h"
#include "format/ndjson/ndjson.h"
#include "format/rows/conventions.h"
#include "format/rows/folder_values.h"
#include "format/rows/null_markers.h"
#include "format/rows/protection/ciphers.h"
#include "format/secrecy.h"

namespace filedge::rows {
namespace {

using format::Cell;
using format::CellKind;
using pipeline::Column;
using pipeline::Reading;

ColumnRules rules_for(Column column, const Reading& reading, const ReadOptions& options, const ReadPlan& plan) {
  column.null_values.insert(column.null_values.end(), reading.null_values.begin(), reading.null_values.end());
  column.binary_as_base64 &= !options.is_redrop;  // its sidecar has encoded it
  // It is written in pipeline.yaml, and not as the Files write numbers.
  if (column.comes_from(pipeline::Supplied::From::kConstant)) column.decimal_separator = '.';
  const bool is_protected = column.is_protected();
  const bool is_doubted = options.memory && is_in_doubt(column, *options.memory);
  // A redrop File was written by hand, in no producer's conventions.
  Conventions remembered =
      options.memory && !options.is_redrop ? recall_conventions(column, *options.memory) : Conventions();
  // A few rows out of their File say too little about its conventions for 1.250 to be taken at its face.
  return {.column = std::move(column),
          .zone = plan.zone.get(),
          .suggests_decimal_comma = options.is_redrop || is_doubted,
          .accepts_nan = options.accepts_nan || is_protected,
          .accepts_infinity = options.accepts_infinity || is_protected,
          .always_accepts_iso = options.is_redrop,
          .withholds_values = plan.has_secrets,
          .quotes_other_cells = plan.shows_file_text,
          .keeps_empty_text = reading.format->has_nested_values,
          .remembered = std::move(remembered)};
}

// Returns the operation's column.
size_t ask_for_changes(Reading& reading, std::vector<ColumnRules>& columns) {
  const std::string& name = reading.cdc->operation_column;
  const size_t operation = std::ranges::find(reading.columns, name, &Column::source) - reading.columns.begin();
  if (operation == reading.columns.size()) reading.columns.push_back({.source = name});
  for (Column& column : reading.columns) column.required = false;
  reading.columns[operation].required = true;
  for (const auto* identifying : {&reading.keys, &reading.sequence}) {
    for (const size_t index : *identifying) reading.columns[index].required = columns[index].column.required = true;
  }
  return operation;
}

Cell folder_cell(const std::string& value, format::CellBlock& block) {
  if (value.empty()) return Cell::null();
  const bool is_text = format::is_utf8(value) && value.find('\0') == std::string::npos;
  return Cell::of_text(block.keep(value), is_text ? CellKind::kText : CellKind::kBinary);
}

void refuse_placeholders(format::CellBlock& block, size_t position, const Column& column) {
  for (size_t row = 0; row < block.rows(); ++row) {
    if (!format::is_placeholder(block.at(row, position))) [[likely]]
      continue;
    block.refuse_value(
        row, {.problem = "holds Debezium's mark for a long value that has not changed, which would replace that value",
              .remedy = "Load the topic with `envelope: debezium`, or give the source's table REPLICA IDENTITY FULL",
              .column = column.source});
  }
}

}  // namespace

std::unique_ptr<TimeZone> find_zone(const Reading& reading) {
  if (!reading.timezone || reading.timezone == "UTC") return nullptr;
  if (auto zone = TimeZone::find(*reading.timezone)) return zone;
  throw ConfigError(
      reading.timezone_location,
      fmt::format("unknown timezone {}. Use a name such as Europe/Berlin, or an offset such as \"+02:00\".{}",
                  quote(*reading.timezone), did_you_mean(*reading.timezone, TimeZone::names())));
}

ReadPlan::ReadPlan(const Reading& declared, const ReadOptions& options)
    : reading(declared),
      zone(find_zone(declared)),
      unique(options.unique),
      declared_format(declared.format),
      is_redrop(options.is_redrop),
      describes_bad_rows(options.on_bad_record != nullptr),
      discards_values(options.discards_values),
      digest_columns(options.digest_columns),
      notes_places(options.notes_places),
      shows_file_text(options.shows_file_text && !format::has_secrets(declared)),
      relative_path(options.relative_path),
      has_secrets(format::has_secrets(declared)),
      masks_secrets(options.masks_secrets) {
  columns.reserve(declared.columns.size());
  keys.reserve(declared.columns.size());
  for (const Column& column : declared.columns) {
    columns.push_back(rules_for(column, declared, options, *this));
    checkers.emplace_back();
    if (column.check) checkers.back().emplace(column, zone.get());
    if (!masks_secrets) keys.push_back(load_keys(column));
  }
  if (reading.cdc) operation_column = ask_for_changes(reading, columns);
  if (reading.cdc && has_secrets) {
    nonce_key.resize(kKeyBytes);
    fill_randomly(nonce_key);
  }
  folder_values = folder_value_by_column(reading.columns, relative_path);
  for (Column& column : reading.columns) {
    std::erase(column.other_sources, "");
    if (is_redrop) column.position.reset();
    // Its rows have what the original File's path and lines gave them.
    if (is_redrop && !column.comes_from(pipeline::Supplied::From::kConstant)) column.supplied.reset();
  }
  if (is_redrop) {
    reading.format = &format::kNdjson;
    reading.layout = {};
    reading.encoding.reset();
    reading.trailer.reset();
    reading.pgp.reset();
    reading.excel = {};
  }
}

std::unique_ptr<format::Table> ReadPlan::open(const store::Input& input, size_t block_bytes,
                                              std::function<void(format::TrailerRecord)> on_trailer) {
  try {
    format::TableRequest request{.reading = reading,
                                 .input = input,
                                 .block_bytes = block_bytes,
                                 .relative_path = relative_path,
                                 .on_trailer = std::move(on_trailer)};
    for (const auto& value : folder_values) request.in_folders.push_back(value.has_value());
    auto table = format::open_table(request);
    for (ColumnRules& rules : columns) rules.suggests_decimal_comma |= table->suggests_decimal_comma();
    return table;
  } catch (const DataError& error) {
    throw DataError(presentable(error.fault(), Quoted::kOtherText));
  }
}

bool ReadPlan::has_values_from_outside() const {
  return !folder_values.empty() ||
         std::ranges::any_of(reading.columns, [](const Column& column) { return column.supplied.has_value(); });
}

void ReadPlan::complete(format::CellBlock& block) const {
  for (size_t i = 0; i < folder_values.size(); ++i) {
    if (!folder_values[i]) continue;
    const Cell value = folder_cell(*folder_values[i], block);
    std::ranges::replace(block.column(i), CellKind::kAbsent, value, &Cell::kind);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i].column;
    if (i == operation_column || column.comes_from(pipeline::Supplied::From::kEnvelope)) continue;
    apply_null_markers(block.column(i), column);
    if (!reading.keys.empty() && column.type.is_text()) refuse_placeholders(block, i, column);
    if (!column.base64_scale) continue;
    for (Cell& cell : block.column(i)) format::decode_decimal(cell, *column.base64_scale, block);
  }
}

DataFault ReadPlan::presentable(DataFault fault, Quoted quoted) const {
  if (fault.value && (has_secrets || (quoted == Quoted::kOtherText && !shows_file_text))) {
    const char* subject = fault.column.empty() ? "the record " : "the text ";
    fault.problem.insert(0, has_secrets ? "the text (withheld) " : subject);
    fault.value.reset();
  }
  if (!has_secrets) return fault;
  const std::string name = format::loose_name(fault.column);
  const auto is_named = [&](const std::string& source) { return format::loose_name(source) == name; };
  const auto column = std::ranges::find_if(reading.columns, [&](const Column& each) {
    return is_named(each.source) || std::ranges::any_of(each.other_sources, is_named);
  });
  if (column == reading.columns.end()) fault.column.clear();
  return fault;
}

}  // namespace filedge::rows
