#include "format/infer/row_evidence.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "format/cell.h"
#include "format/infer/words.h"

namespace filedge::infer {
namespace {

using Rows = std::span<const HeadRow>;

bool is_value(Look look) { return look == Look::kNumber || look == Look::kOtherValue; }

// The look of at least half of a column's values; kEmpty if it has none.
Look usual_look(Rows rows, size_t field) {
  const auto count = [&](Look look) {
    return std::ranges::count(rows, look, [&](const HeadRow& row) { return row.look(field); });
  };
  const auto numbers = count(Look::kNumber);
  const auto others = count(Look::kOtherValue);
  if (count(Look::kWord) > numbers + others) return Look::kWord;
  return numbers + others == 0 ? Look::kEmpty : numbers > others ? Look::kNumber : Look::kOtherValue;
}

// NaN for one that is not plainly written.
std::vector<double> numbers_in(const HeadRow& row, const std::vector<size_t>& fields) {
  std::vector<double> numbers;
  for (const size_t field : fields) {
    double& number = numbers.emplace_back(NAN);
    if (row.look(field) != Look::kNumber) continue;
    const std::string_view text = format::trim_spaces(row.fields[field].text);
    if (std::from_chars(text.begin(), text.end(), number).ptr != text.end()) number = NAN;
  }
  return numbers;
}

bool are_years(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double n) { return n >= 1800 && n <= 2100 && n == std::trunc(n); });
}

bool are_whole(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double n) { return n == std::trunc(n); });
}

bool rise(const std::vector<double>& numbers) {
  return std::ranges::adjacent_find(numbers, std::not_fn(std::less())) == numbers.end();
}

bool fall(const std::vector<double>& numbers) {
  return std::ranges::adjacent_find(numbers, std::not_fn(std::greater())) == numbers.end();
}

bool count_up(const std::vector<double>& numbers) {
  return (numbers[0] == 0 || numbers[0] == 1) &&
         std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) == numbers.end();
}

// AB-1234 gives A-9.
std::string shape_of(std::string_view text) {
  std::string shape;
  for (const char c : format::trim_spaces(text)) {
    const char kind = c >= '0' && c <= '9' ? '9' : c >= 'A' && c <= 'Z' ? 'A' : c >= 'a' && c <= 'z' ? 'a' : c;
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

bool is_address(std::string_view text) {
  return text.find('@', 1) != std::string_view::npos || text.find("://") != std::string_view::npos;
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

// With only words to go by: a value comes again in its column, or is a code or an address like the others there.
Verdict judge_words(const HeadRow& first, Rows below) {
  const auto is_first_again = [&](const HeadRow& row) {
    return std::ranges::equal(row.fields, first.fields, {}, &Field::text, &Field::text);
  };
  int balance = 0;
  for (size_t field = 0; field < first.fields.size(); ++field) {
    if (first.look(field) != Look::kWord) continue;
    const std::string& text = first.fields[field].text;
    const std::string shape = shape_of(text);
    size_t values = 0, alike = 0, codes = 0;
    bool recurs = false;
    for (const HeadRow& row : below) {
      if (row.look(field) != Look::kWord) continue;
      const std::string& value = row.fields[field].text;
      ++values;
      codes += has_digit(value) || is_address(value) ? 1 : 0;
      alike += (is_address(text) && is_address(value)) || (has_digit(text) && shape_of(value) == shape) ? 1 : 0;
      recurs = recurs || (value == text && !is_first_again(row));
    }
    const bool is_like_values = recurs || alike * 2 > values;
    if (is_like_values && !is_usual_name(text)) {
      --balance;
    } else if (is_usual_name(text) || (codes * 2 > values && !has_digit(text))) {
      ++balance;
    }
  }
  return balance < 0 ? Verdict::kUnsure : Verdict::kAllWords;
}

// Numbers can be names too: years, or those that a program gives columns that have none.
Verdict judge_numbers(const HeadRow& first, Rows below, const std::vector<size_t>& fields, size_t names) {
  const std::vector<double> numbers = numbers_in(first, fields);
  const auto alone_has = [&](bool (*property)(const std::vector<double>&)) {
    const auto has_it = [&](const HeadRow& row) { return property(numbers_in(row, fields)); };
    return !below.empty() && has_it(first) && std::ranges::count_if(below, has_it) * 2 < std::ssize(below);
  };
  const bool lacks_corner = first.look(0) == Look::kEmpty && !below.empty() &&
                            std::ranges::none_of(below, [](const HeadRow& row) { return row.look(0) == Look::kEmpty; });
  const bool has_years = alone_has(are_years);
  const bool is_counted = alone_has(count_up);
  if (has_years && numbers.size() > 1 && (rise(numbers) || fall(numbers))) return Verdict::kNames;
  if ((has_years || is_counted) && (names > 0 || lacks_corner)) return Verdict::kNames;
  if (names > 2 * fields.size()) return Verdict::kNames;
  if (first.is_all_quoted && !below.empty() && std::ranges::none_of(below, &HeadRow::is_all_quoted)) {
    return Verdict::kNames;
  }
  const bool is_named = has_usual_name(first);
  if (is_named && numbers.size() > 1 && are_years(numbers)) return Verdict::kNames;
  const bool is_round = first.look(0) == Look::kWord && rise(numbers) && alone_has(are_whole);
  const bool is_scale = is_named || (numbers.size() > 2 && (alone_has(rise) || is_round));
  return names > 0 || lacks_corner || has_years || is_scale ? Verdict::kUnsure : Verdict::kValues;
}

}  // namespace

bool has_usual_name(const HeadRow& row) { return std::ranges::any_of(row.fields, is_usual_name, &Field::text); }

Verdict judge_row(Rows rows) {
  const HeadRow& first = rows[0];
  const Rows below = rows.subspan(1);
  size_t names = 0;
  std::vector<size_t> values;
  for (size_t field = 0; field < first.fields.size(); ++field) {
    const Look look = first.look(field);
    const Look usual = usual_look(below, field);
    if ((look == Look::kWord && is_value(usual)) || (look == Look::kOtherValue && usual == Look::kNumber)) {
      ++names;
    } else if (is_value(look) && usual != Look::kWord) {
      values.push_back(field);
    }
  }
  if (!values.empty()) return judge_numbers(first, below, values, names);
  // One odd value, such as <0.5, does not make a header of a row that is otherwise like those below.
  if (names > 0)
    return names == 1 && judge_words(first, below) == Verdict::kUnsure ? Verdict::kUnsure : Verdict::kNames;
  // A row such as Ann,NA or Ann,, says no more than that it is no header for the numbers below.
  for (size_t field = 0; !below.empty() && field < below[0].fields.size(); ++field) {
    const bool is_unnamed = field > 0 && first.look(field) == Look::kEmpty && !has_usual_name(first);
    const bool lacks_name = first.look(field) == Look::kMissing || (is_unnamed && first.look(0) != Look::kEmpty);
    if (lacks_name && is_value(usual_look(below, field))) return Verdict::kUnsure;
  }
  return judge_words(first, below);
}

}  // namespace filedge::infer
