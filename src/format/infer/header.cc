#include "format/infer/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "format/cell.h"
#include "format/infer/row_evidence.h"

namespace filedge::infer {
namespace {

constexpr size_t kMostWideNotes = 30;

bool has_values(const HeadRow& row) {
  return std::ranges::any_of(
      row.fields, [](const Field& field) { return field.look == Look::kNumber || field.look == Look::kOtherValue; });
}

std::string_view first_text(const HeadRow& row) {
  return format::trim_spaces(
      std::ranges::find_if(row.fields, [](const Field& field) { return field.look != Look::kEmpty; })->text);
}

// Such as "Printed:", "5 January".
bool is_labelled(const HeadRow& row) {
  return first_text(row).ends_with(':') &&
         (row.filled() == 1 || !row.fields[row.filled_width() - 1].text.ends_with(':'));
}

bool is_comment(const HeadRow& row) { return first_text(row).starts_with("# "); }

class TopFinder {
 public:
  explicit TopFinder(const FirstRows& head) : rows_(head.rows), is_sheet_(head.delimiter.empty()) {}

  size_t pass_notes() const {
    size_t top = first_wide_row();
    const size_t end = std::min(rows_.size() - 1, top + kMostWideNotes);
    for (size_t row = top + 1; row < end; ++row) {
      if (displaces(row, top)) top = row;
    }
    const Verdict verdict = judge(top);
    if (verdict == Verdict::kValues || verdict == Verdict::kUnsure) return climb_to_header(top);
    if (verdict == Verdict::kAllWords && top > 0 && may_be_header_above(top)) refuse_either(top - 1, top);
    if (top > 0 && is_lone_name_above(top)) refuse_either(top - 1, top);
    return top;
  }

  Verdict judge(size_t row) const { return judge_row(rows_.subspan(row)); }

 private:
  // The first that fills most of the width that most fields are in.
  size_t first_wide_row() const {
    std::map<size_t, size_t> fields_by_width;
    for (const HeadRow& row : rows_) {
      if (row.filled() > 1) fields_by_width[row.filled()] += row.filled();
    }
    if (fields_by_width.empty()) return 0;
    const size_t usual =
        std::ranges::max_element(fields_by_width, {}, [](const auto& each) { return each.second; })->first;
    const auto is_wide = [&](const HeadRow& row) {
      const bool lacks_corner = row.look(0) == Look::kEmpty && row.filled_width() == usual;
      return (row.filled() + (lacks_corner && row.look(1) != Look::kEmpty ? 1 : 0)) * 2 > usual;
    };
    const size_t first = std::ranges::find_if(rows_, is_wide) - rows_.begin();
    // A table of one column may have a wider row too.
    const auto below = rows_.subspan(first + 1);
    const bool stands_alone =
        std::ranges::count_if(below, is_wide) * 2 < std::ssize(below) || (below.empty() && first > 1);
    return stands_alone && judge(first) != Verdict::kNames ? 0 : first;
  }

  // In some Files every line is followed by a blank one.
  bool is_set_apart(size_t row) const {
    return rows_[row].blank_lines_above > (row + 1 < rows_.size() ? rows_[row + 1].blank_lines_above : 0);
  }

  // Whether `row` is the header, and those from `top` to it are notes as wide as a table.
  bool displaces(size_t row, size_t top) const {
    const HeadRow& later = rows_[row];
    if (later.filled() < rows_[top].filled() || later.filled() * 2 < rows_[row + 1].filled() ||
        std::ranges::equal(later.fields, rows_[top].fields, {}, &Field::text, &Field::text)) {
      return false;
    }
    const Verdict verdict = judge(row);
    if (verdict != Verdict::kNames && verdict != Verdict::kAllWords) return false;
    const auto above = rows_.subspan(top, row - top);
    const bool stands_out = verdict == Verdict::kNames;
    const auto is_note = [&](const HeadRow& note) {
      const bool is_narrower = note.filled() < later.filled();
      if (is_labelled(note) || (is_comment(note) && (stands_out || is_narrower))) return true;
      if (is_set_apart(row)) return is_narrower && (stands_out || !has_values(note));
      return stands_out && note.filled() + 1 < later.filled();
    };
    if (std::ranges::all_of(above, is_note)) return true;
    if (!stands_out || has_values(later)) return false;
    if (is_set_apart(row) && std::ranges::none_of(above, has_values)) return true;
    // One word in a column of numbers may be a stray value, but not a word above each of them.
    if (is_set_apart(row) || (row == top + 1 && row + 2 < rows_.size())) refuse_either(top, row);
    return false;
  }

  // From a row of data, past sparse ones, to a header that leaves many columns unnamed.
  size_t climb_to_header(size_t top) const {
    size_t row = top;
    while (row > 0 && !is_set_apart(row) && judge(row - 1) == Verdict::kValues) --row;
    if (row == 0 || is_set_apart(row) || is_comment(rows_[row - 1])) return row;
    const Verdict above = judge(row - 1);
    return above == Verdict::kNames || judge(top) == Verdict::kValues ? row - 1 : row;
  }

  // Among words alone, a header with unnamed columns looks like a title.
  bool may_be_header_above(size_t top) const {
    const HeadRow& above = rows_[top - 1];
    if (is_set_apart(top) || is_labelled(above) || is_comment(above) || has_values(above)) return false;
    if (!is_sheet_ && above.fields.size() + 1 < rows_[top].fields.size()) return false;
    return above.filled() > 1 || (!is_sheet_ && above.fields.size() == 2);
  }

  // A word such as "name" is seldom a title.
  bool is_lone_name_above(size_t top) const {
    const HeadRow& above = rows_[top - 1];
    return above.filled() == 1 && has_usual_name(above) && !has_usual_name(rows_[top]) && !is_set_apart(top) &&
           !is_labelled(above);
  }

  [[noreturn]] void refuse_either(size_t upper, size_t lower) const {
    throw DataError({.problem = fmt::format("this line or line {} could be the header", rows_[lower].line),
                     .remedy = fmt::format("Pass --skip-rows {} --header for this one, or --skip-rows {} --header for "
                                           "the other",
                                           rows_[upper].line - 1, rows_[lower].line - 1),
                     .line = rows_[upper].line});
  }

  std::span<const HeadRow> rows_;
  bool is_sheet_;
};

}  // namespace

TableTop find_table_top(const FirstRows& head, std::optional<bool> has_header, bool may_have_notes) {
  if (has_header == false) return {.is_header = false};
  const TopFinder finder(head);
  const size_t top = may_have_notes ? finder.pass_notes() : 0;
  const Verdict verdict = has_header ? Verdict::kNames : finder.judge(top);
  if (verdict == Verdict::kNames) return {.row = top};
  if (verdict == Verdict::kAllWords) return {.row = top, .is_presumed = !has_usual_name(head.rows[top])};
  if (verdict == Verdict::kValues && top == 0) return {.is_header = false};

  // Only a count of lines could skip notes above a table that has no header, and a later File may have fewer.
  const int64_t line = head.rows[top].line;
  const std::string skip = top == 0 ? "" : fmt::format("--skip-rows {} ", line - 1);
  const bool may_be_title = top + 1 < head.rows.size() && head.rows[top].filled() < head.rows[top + 1].filled();
  const std::string third =
      may_be_title ? fmt::format(", or --skip-rows {} --no-header if it is a title", head.rows[top + 1].line - 1) : "";
  throw DataError(
      {.problem = verdict == Verdict::kUnsure ? "this row could be the header, or the first row of data"
                                              : "the table starts here, and seems to have no header",
       .remedy = fmt::format("Pass {0}--header if it holds names, or {0}--no-header if it is data{1}", skip, third),
       .line = line});
}

}  // namespace filedge::infer
