#include "format/rows/values/value_reader.h"

#include "base/base64.h"
#include "base/json_string.h"
#include "base/text.h"
#include "format/format.h"
#include "format/ndjson/json_text.h"

namespace filedge::rows {

using format::Cell;
using format::CellKind;
using pipeline::TypeId;

ValueReader::ValueReader(const ColumnRules& rules) : rules_(rules), mark_(rules.column.decimal_separator) {
  if (mark_) return;
  if (const auto way = rules.evidence ? rules.evidence->way() : rules.remembered.way) {
    mark_ = way == Way::kPointOrDayFirst ? '.' : ',';
  } else if (rules.column.type.id == TypeId::kInteger && rules.column.round == pipeline::Rounding::kRefuse &&
             rules.evidence && rules.evidence->has_fraction_after_comma() && !rules.suggests_decimal_comma) {
    mark_ = '.';  // only so are these values integers
  }
}

Cell ValueReader::stripped(const Cell& cell) const {
  const pipeline::Column& column = rules_.column;
  if (!cell.has_text()) return cell;
  if (column.type.is_text()) {
    const bool trims =
        column.type.id == TypeId::kJson ? cell.kind != CellKind::kJsonString : column.trim && !column.binary_as_base64;
    return trims ? Cell::of_text(format::trim_spaces(cell.text()), cell.kind) : cell;
  }
  const bool pattern_has_guard = column.date_format && column.date_format->find_first_of("'=") == 0;
  return Cell::of_text(pattern_has_guard ? format::trim_spaces(cell.text()) : unguarded(cell.text()), cell.kind);
}

bool ValueReader::is_null(const Cell& cell) const {
  if (!rules_.keeps_empty_text || !cell.has_text()) return cell.is_null();
  const TypeId type = rules_.column.type.id;
  return cell.size == 0 && type != TypeId::kString && (type != TypeId::kJson || cell.kind != CellKind::kJsonString);
}

const Evidence& ValueReader::evidence() const {
  if (!rules_.evidence) throw NeedsSurvey();
  return *rules_.evidence;
}

std::string ValueReader::example(Way way) const {
  const std::string& text = evidence().example(way);
  return rules_.quotes_other_cells && !text.empty() ? quote(text) : "other values";
}

std::nullopt_t ValueReader::refuse(std::string problem, std::string remedy) {
  refusal_ = {.problem = std::move(problem), .remedy = std::move(remedy)};
  return std::nullopt;
}

std::optional<bool> ValueReader::boolean(const Cell& cell) {
  if (cell.kind == CellKind::kBoolean) return cell.integer != 0;
  const std::string word = ascii_lower(format::text_of(cell, scratch_).substr(0, 6));
  for (const std::string_view yes : {"true", "t", "yes", "y", "1"}) {
    if (word == yes) return true;
  }
  for (const std::string_view no : {"false", "f", "no", "n", "0"}) {
    if (word == no) return false;
  }
  return refuse("is not a boolean (true/false, t/f, yes/no, y/n or 1/0)",
                "Correct it, list it in null_values: if it means no value, or declare type: string");
}

std::optional<std::string_view> ValueReader::string(const Cell& cell) {
  const std::string_view text = format::text_of(cell, scratch_);
  if (rules_.column.binary_as_base64) {
    plain_.clear();
    append_base64(plain_, text);
    return plain_;
  }
  if (cell.kind == CellKind::kBinary && !format::is_utf8(text)) {
    return refuse("is not UTF-8 text", "Set binary: base64 on the column, or leave it out");
  }
  if (text.find('\0') != std::string_view::npos) {
    return refuse("holds a NUL character, which databases cannot store in text",
                  "Remove it, or set encoding: if the File is UTF-16");
  }
  return text;
}

std::optional<std::string_view> ValueReader::json(const Cell& cell) {
  if (cell.kind == CellKind::kJson || cell.kind == CellKind::kNumber) return cell.text();
  plain_.clear();
  const std::string_view text = format::text_of(cell, scratch_);
  if (cell.kind == CellKind::kJsonString || cell.kind >= CellKind::kDate) {
    append_json_string(text, plain_);
    return plain_;
  }
  if (!json_) json_ = std::make_unique<format::JsonParser>();
  const format::JsonFlaw flaw = json_->check_value(text);
  if (flaw == format::JsonFlaw::kTooDeep)
    return refuse("is nested deeper than the limit of 1,024", "Declare type: string");
  if (flaw != format::JsonFlaw::kNone) return refuse("is not valid JSON", "Correct it, or declare type: string");
  format::append_compact_json(text, plain_);
  return plain_;
}

}  // namespace filedge::rows
