#include "format/totals.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace filedge::format {
namespace {

using Words = std::vector<std::string>;

// Each list has a space before and after every word.
constexpr std::string_view kTotalWords =
    " total totals subtotal subtotals grandtotal trailer totale totales totaux totaal totalt gesamt insgesamt summe "
    "gesamtsumme zwischensumme gesamtergebnis Итого ИТОГО 合計 合计 総計 总计 小計 小计 합계 ";
constexpr std::string_view kTotalsWhenAlone = " sum trl eof ergebnis ";
// What else a total's label may say.
constexpr std::string_view kWordsBesideTotal =
    " grand sub net gross overall final general général geral report page file all of the number amount amounts record "
    "records row rows line lines count item items due paid value qty quantity sales revenue income expenses cost costs "
    "debit debits credit credits inflow inflows outflow outflows deposits withdrawals payments transactions balance ";
// Of a row that may follow a total.
constexpr std::string_view kRemarkWords =
    " average avg mean median count min max minimum maximum balance net printed generated created exported source note "
    "notes end ";

constexpr std::string_view kTotalProblem = "looks like part of a total or a trailer, and not like data";

bool lists(std::string_view list, const std::string& word) { return list.find(" " + word + " ") != std::string::npos; }

// In lower case, up to a colon or a bracket.
Words words_of(std::string_view label) {
  constexpr size_t kLongest = 200;
  std::string text = ascii_lower(label.substr(0, std::min(label.find_first_of(":(", 1), kLongest)));
  const auto is_mark = [](unsigned char c) { return c < 0x80 && (c < 'a' || c > 'z') && (c < '0' || c > '9'); };
  std::ranges::replace_if(text, is_mark, ' ');
  Words words = split(text, ' ');
  std::erase(words, "");
  return words;
}

bool mentions(std::string_view label, std::string_view list) {
  return std::ranges::any_of(words_of(label), [&](const std::string& word) { return lists(list, word); });
}

// The last row below a gap that is wider than the others, or the count of rows.
size_t find_set_apart(std::span<const LastRow> rows) {
  int64_t usual = rows.size() > 2 ? rows[1].gap : 1;
  for (size_t i = 1; i < rows.size(); ++i) usual = std::min(usual, rows[i].gap);
  for (size_t i = rows.size(); i > 1; --i) {
    if (rows[i - 1].gap > usual) return i - 1;
  }
  return rows.size();
}

}  // namespace

std::string_view label_of(std::span<const Cell> row) {
  for (const Cell& cell : row) {
    if (cell.is_null()) continue;
    if (!cell.has_text()) break;
    if (const std::string_view text = trim_spaces(cell.text()); !text.empty()) return text;
  }
  return {};
}

bool is_subtotal(std::string_view label) {
  const std::string start = ascii_lower(label.substr(0, 3));
  if (start != "sub" && start != "gra") return false;
  Words words = words_of(label);
  if (words.size() > 1 && (words[0] == "sub" || words[0] == "grand")) words[0] += words[1];
  return lists(" subtotal subtotals grandtotal grandtotals ", words[0]);
}

bool is_total(std::string_view label) {
  const Words words = words_of(label);
  if (words.size() == 1 && lists(kTotalsWhenAlone, words[0])) return true;
  // As psql and sqlcmd end: (2 rows), (1 row affected).
  if (label.starts_with('(') && words.size() > 1 && lists(" row rows ", words[1])) return true;
  if (is_subtotal(label) || (words.size() > 2 && lists(kTotalWords, words[0]) && words[1] == "for")) return true;
  return mentions(label, kTotalWords) && std::ranges::all_of(words, [](const std::string& word) {
           return lists(kTotalWords, word) || lists(kWordsBesideTotal, word) ||
                  word.find_first_not_of("0123456789") == std::string::npos;
         });
}

std::optional<size_t> find_totals(std::span<const LastRow> rows) {
  const size_t set_apart = find_set_apart(rows);
  std::optional<size_t> first;
  for (size_t i = rows.size(); i-- > 0;) {
    const LastRow& row = rows[i];
    const bool has_total_word = mentions(row.label, kTotalWords);
    if (is_total(row.label) || (has_total_word && i >= set_apart)) {
      first = i;
    } else if (i < set_apart && !has_total_word && !row.is_note && !mentions(row.label, kRemarkWords)) {
      break;
    }
  }
  return first;
}

DataFault total_row_fault(std::string_view label, std::string remedy) {
  return {.problem = std::string(kTotalProblem), .remedy = std::move(remedy), .value = std::string(label)};
}

bool is_total_row_fault(const DataFault& fault) { return fault.problem.starts_with(kTotalProblem); }

}  // namespace filedge::format
