#include "format/rows/record_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/base64.h"
#include "base/json_string.h"
#include "base/text.h"
#include "format/ndjson/json_text.h"
#include "format/ndjson/ndjson.h"
#include "format/rows/conventions.h"
#include "format/rows/values/number_text.h"

namespace filedge::rows {
namespace {

using format::Cell;
using format::CellKind;
using pipeline::TypeId;

bool is_json_number(std::string_view text) {
  const char* end = std::to_address(text.end());
  return !text.empty() && format::pass_json_number(&text.front(), end) == end;
}

// Whether its value could differ in another File: by the column's convention, or for lack of a binary form.
bool depends_on_its_file(const Cell& cell, const pipeline::Column& column) {
  if (!column.coding.is_plain()) return false;
  if (!cell.is_written()) return is_number(column.type.id) && !cell.has_text();
  if (!Evidence::is_needed(column)) return false;
  if (is_number(column.type.id)) {
    const auto undressed = undress_number(cell.text());
    std::string scratch;
    return undressed && readings_of(undressed->number, scratch) == NumberReadings::kEither;
  }
  const auto time = parse_time(cell.text());
  return time && time->order_is_open;
}

void start_member(std::string_view name, std::string& out) {
  if (!out.empty()) out += ',';
  append_json_bytes(name, out);
  out += ':';
}

}  // namespace

void append_json_bytes(std::string_view bytes, std::string& out) {
  if (format::is_utf8(bytes)) return void(append_json_string(bytes, out));
  out += '"';
  while (!bytes.empty()) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    const std::string_view character = bytes.substr(0, std::max(std::countl_one(first), 1));
    const bool is_valid = format::is_utf8(character);
    std::string quoted;
    if (is_valid) append_json_string(character, quoted);
    out += is_valid ? quoted.substr(1, quoted.size() - 2) : fmt::format("\\udc{:02x}", first);
    bytes.remove_prefix(is_valid ? character.size() : 1);
  }
  out += '"';
}

std::vector<Cell> cells_of(const format::CellBlock& block, size_t row) {
  std::vector<Cell> cells(block.width());
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = block.at(row, i);
  return cells;
}

RecordWriter::RecordWriter(const ReadPlan& plan) : plan_(plan) {
  std::unordered_map<std::string_view, size_t> counts;
  for (const ColumnRules& rules : plan.columns) {
    readers_.emplace_back(rules);
    if (counts[rules.column.source]++ == 0) sources_.push_back(rules.column.source);
  }
  for (const ColumnRules& rules : plan.columns) readers_of_source_.push_back(counts[rules.column.source]);
}

// As JSON that has one reading, for a cell that needs it.
std::optional<std::string> RecordWriter::settled(const Cell& cell, size_t column) {
  const Cell value = readers_[column].stripped(cell);
  if (value.is_null() || readers_of_source_[column] > 1 || !depends_on_its_file(value, plan_.columns[column].column)) {
    return std::nullopt;
  }
  const auto text = readers_[column].printed(value);
  if (!text) return std::nullopt;
  // Many tools that edit JSON round numbers to doubles. One that is too long for them has one reading anyway.
  constexpr size_t kDigitsOfADouble = 15;
  const pipeline::Column& declared = plan_.columns[column].column;
  if (is_json_number(*text) && (text->size() <= kDigitsOfADouble || declared.type.id == TypeId::kFloat))
    return std::string(*text);
  std::string quoted = fmt::format("\"{}\"", *text);
  std::ranges::replace(quoted, '.',
                       declared.type.id == TypeId::kDecimal ? declared.decimal_separator.value_or('.') : '.');
  return quoted;
}

void RecordWriter::append_value(const Cell& cell, size_t column, std::string& out) {
  const std::string text = format::text_of(cell);
  const bool is_time = cell.kind >= CellKind::kDate;
  if (const auto value = settled(cell, column)) {
    out += *value;
  } else if (cell.kind == CellKind::kNull) {
    out += "null";
  } else if (plan_.columns[column].column.binary_as_base64) {
    append_json_bytes(to_base64(text), out);
  } else if (cell.kind == CellKind::kJson || cell.kind == CellKind::kNumber || cell.kind == CellKind::kBoolean ||
             (!cell.has_text() && is_json_number(text))) {
    out += text;
  } else if (plan_.parses_json_strings(column) && (is_time || cell.kind == CellKind::kJsonString) && !plan_.is_redrop) {
    std::string quoted;
    append_json_string(text, quoted);
    append_json_string(quoted, out);
  } else {
    append_json_bytes(text, out);
  }
}

std::string RecordWriter::members(std::span<const Cell> cells, const std::vector<std::string>& sources) {
  std::unordered_set<std::string_view> wanted(sources.begin(), sources.end());
  std::string out;
  for (size_t i = 0; i < plan_.columns.size(); ++i) {
    const std::string& source = plan_.columns[i].column.source;
    if (cells[i].kind == CellKind::kAbsent || wanted.erase(source) == 0) continue;
    start_member(source, out);
    append_value(cells[i], i, out);
  }
  return out;
}

std::string RecordWriter::whole_record(const format::Part& part, const format::CellBlock& block, size_t row,
                                       std::span<const Cell> cells) {
  if (plan_.reading.format == &format::kNdjson) {
    bool stands_alone = !plan_.has_values_from_outside();
    for (size_t i = 0; i < plan_.columns.size(); ++i) stands_alone &= !settled(cells[i], i);
    if (stands_alone) return std::string(trim(block.text(row)));
  }
  std::string out = members(cells, sources_);
  std::unordered_set<std::string> names(sources_.begin(), sources_.end());
  for (const auto& [name, text] : part.surroundings(block, row).undeclared) {
    if (name.empty() || !names.insert(name).second) continue;
    start_member(name, out);
    append_json_bytes(text, out);
  }
  return "{" + out + "}";
}

BadRecord RecordWriter::describe(const format::Part& part, const format::CellBlock& block,
                                 const format::RowFault& fault, std::optional<size_t> refused) {
  BadRecord record;
  if (refused) record.source = plan_.columns[*refused].column.source;
  if (fault.lacks_fields) {
    const std::string_view text = trim(block.text(fault.row));
    record.may_hide_rows = text.find_first_of("\r\n") != std::string_view::npos;
    if (!plan_.has_secrets) record.text = block.text(fault.row);
  }
  if (plan_.has_secrets) {
    // A protected value can slip into any field.
    record.omitted = sources_;
    for (const ColumnRules& rules : plan_.columns)
      note_conventions(rules.column, {.way = rules.remembered.way}, record.conventions);
    if (plan_.has_values_from_outside()) record.relative_path = plan_.relative_path;
  } else if (!fault.lacks_fields) {
    record.fields =
        whole_record(part, block, fault.row, fault.cells.empty() ? cells_of(block, fault.row) : fault.cells);
  }
  return record;
}

}  // namespace filedge::rows
