#include "format/infer/column_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "format/infer/words.h"

namespace filedge::infer {
namespace {

using format::Cell;
using format::CellKind;
using pipeline::TypeId;

constexpr std::string_view kBooleanWords[] = {"true", "false", "yes", "no", "t", "f", "y", "n"};
constexpr size_t kMostErrors = 20;
constexpr size_t kLongestExample = 200;

}  // namespace

void ColumnProfile::add(const Cell& cell) {
  const std::string_view text = cell.has_text() ? format::trim_spaces(cell.text()) : "";
  has_bytes_ |= cell.kind == CellKind::kBinary &&
                (!format::is_utf8(cell.text()) || cell.text().find('\0') != std::string_view::npos);
  if (cell.is_null() || (cell.has_text() && text.empty())) {
    has_nulls_ = true;
  } else if (cell.kind == CellKind::kError) {
    if (errors_.size() < kMostErrors) errors_.emplace(cell.text());
  } else if (cell.is_written() && is_null_marker(text)) {
    markers_.emplace(text);
  } else if ((cell.kind == CellKind::kDouble || cell.kind == CellKind::kFloat) && std::isnan(cell.real)) {
    markers_.emplace("NaN");
  } else if (const Kind kind = cell.is_written() ? classify_text(text) : classify(cell); counts_[kind]++ == 0) {
    examples_[kind] = format::text_of(cell).substr(0, kLongestExample);
  }
}

ColumnProfile::Kind ColumnProfile::classify(const Cell& cell) {
  if (cell.kind == CellKind::kJson) return kJson;
  if (cell.kind == CellKind::kBoolean) return kBoolean;
  if (cell.kind >= CellKind::kDate) {
    times_.add_stored(cell);
    return kTime;
  }
  numbers_.add_stored(cell);
  return kNumber;
}

ColumnProfile::Kind ColumnProfile::classify_text(std::string_view text) {
  if (!options_.text_is_string && numbers_.add_written(text)) return kNumber;
  if (times_.add_written(text)) return kTime;
  if (options_.text_is_string || text.size() > std::size("false")) return kText;
  std::string word = ascii_lower(text);
  if (std::ranges::count(kBooleanWords, word) == 0) return kText;
  boolean_words_.insert(std::move(word));
  return kBoolean;
}

int64_t ColumnProfile::values() const { return std::reduce(counts_.begin(), counts_.end()); }

Guess ColumnProfile::guess(const std::string& name) const {
  Guess guess = guess_type(name);
  // Among words a marker may be one too, as NA is for Namibia. An error cell can only ever be NULL.
  std::set<std::string> null_values = errors_;
  const bool has_only_figures = values() > 0 && counts_[kNumber] + counts_[kTime] == values();
  if (has_only_figures || guess.column.type.id != TypeId::kString) null_values.insert(markers_.begin(), markers_.end());
  guess.column.null_values.assign(null_values.begin(), null_values.end());
  guess.column.required = !has_nulls_ && values() > 0 && null_values.empty();
  return guess;
}

Guess ColumnProfile::guess_type(const std::string& name) const {
  if (has_bytes_) return {.column = {.binary_as_base64 = options_.binary_as_base64}};
  if (values() == 0) return kept_as_text(Confidence::kLow, "no values to go by");
  const auto usual = static_cast<Kind>(std::ranges::max_element(counts_) - counts_.begin());
  if (counts_[usual] < values()) return guess_mixed(usual);
  switch (usual) {
    case kNumber:
      if (!options_.has_schema && numbers_.are_whole() && names_identifier(name)) {
        return kept_as_text(Confidence::kHigh, "its name is an identifier's, and a later one may start with 0");
      }
      if (!options_.has_schema && !numbers_.are_whole() && names_version(name)) {
        return kept_as_text(Confidence::kHigh, "its name is a version's, and 1.10 is not 1.1");
      }
      return numbers_.guess(name, options_.suggests_decimal_comma, options_.percent);
    case kTime: return times_.guess();
    case kJson: return typed_as({TypeId::kJson}, "nested; source: a.b reads one field");
    case kBoolean: break;
    default: return {};
  }
  // A letter without its opposite is as likely a code: F for female, N for north, NO for Norway.
  const auto has = [&](const char* word) { return boolean_words_.contains(word); };
  if (has("t") == has("f") && has("y") == has("n") && (has("yes") || !has("no"))) return typed_as({TypeId::kBoolean});
  return kept_as_text(Confidence::kLow, fmt::format("{} may be a boolean or a code", quote(examples_[kBoolean])));
}

Guess ColumnProfile::guess_mixed(Kind usual) const {
  if (counts_[kJson] > 0)
    return {.column = {.type = {TypeId::kJson}}, .note = {Confidence::kLow, "only some are nested"}};
  if (usual == kText) return {};
  size_t other = 0;
  while (other == usual || counts_[other] == 0) ++other;
  constexpr const char* kPlurals[] = {"numbers", "dates", "booleans"};  // in the order of Kind
  return kept_as_text(Confidence::kLow, fmt::format("{} of {} values are {}, but not {}", counts_[usual], values(),
                                                    kPlurals[usual], quote(examples_[other])));
}

}  // namespace filedge::infer
