#include "format/rows/conventions.h"

#include <fmt/format.h>

#include "base/text.h"

namespace filedge::rows {
namespace {

using pipeline::Column;

// Each pair is by Way.
struct Kind {
  const char* fact;
  const char* stored[2];
  const char* described[2];
  const char* setting[2];
};
constexpr Kind kNumbers = {"decimal_separator:",
                           {".", ","},
                           {"a decimal point", "a decimal comma"},
                           {R"(decimal_separator: ".")", R"(decimal_separator: ",")"}};
constexpr Kind kDates = {"date_order:",
                         {"day_first", "month_first"},
                         {"the day first", "the month first"},
                         {R"(date_format, such as "%d/%m/%Y",)", R"(date_format, such as "%m/%d/%Y",)"}};

const Kind& kind_of(const Column& column) { return is_number(column.type.id) ? kNumbers : kDates; }

std::string doubt_fact(const Column& column) { return "doubted:" + way_fact(column); }
std::string currency_fact(const Column& column) { return "currency:" + ascii_lower(column.dest); }

std::optional<DataFault> find_second_currency(const ColumnRules& rules) {
  const std::vector<std::string>& found = rules.evidence->currencies();
  const std::string& earlier = rules.remembered.currency;
  if (found.empty() || (found.size() == 1 && (earlier.empty() || earlier == found[0]))) return std::nullopt;
  return DataFault{
      .problem = found.size() == 2
                     ? fmt::format("the column has two currency signs, {} and {}", quote(found[0]), quote(found[1]))
                     : fmt::format("the column has the currency sign {}, but earlier Files had {}", quote(found[0]),
                                   quote(earlier)),
      .remedy =
          "As numbers they could not be told apart. Have the currency sent in a column of its own, or declare type: "
          "string"};
}

}  // namespace

std::string way_fact(const Column& column) { return kind_of(column).fact + ascii_lower(column.dest); }

std::string renamed_fact(const std::string& fact, const std::string& old_dest, const std::string& new_dest) {
  const size_t kind = fact.find(':', fact.starts_with("doubted:") ? fact.find(':') + 1 : 0) + 1;
  const bool is_about_it = !fact.starts_with("undeclared:") && fact.substr(kind) == ascii_lower(old_dest);
  return is_about_it ? fact.substr(0, kind) + ascii_lower(new_dest) : fact;
}

void put_in_doubt(const Column& column, Memory& memory) {
  if (memory.erase(way_fact(column)) > 0) memory[doubt_fact(column)] = "";
}

bool is_in_doubt(const Column& column, const Memory& memory) {
  return memory.contains(doubt_fact(column)) && !memory.contains(way_fact(column));
}

Conventions recall_conventions(const Column& column, const Memory& memory) {
  Conventions conventions;
  if (const auto fact = Evidence::is_needed(column) ? memory.find(way_fact(column)) : memory.end();
      fact != memory.end()) {
    conventions.way = fact->second == kind_of(column).stored[0] ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
  }
  if (const auto fact = is_number(column.type.id) ? memory.find(currency_fact(column)) : memory.end();
      fact != memory.end()) {
    conventions.currency = fact->second;
  }
  return conventions;
}

Memory ways_in(Memory memory) {
  std::erase_if(memory, [](const auto& fact) { return !starts_with_any(fact.first, {kNumbers.fact, kDates.fact}); });
  return memory;
}

void note_conventions(const Column& column, const Conventions& conventions, Memory& facts) {
  if (conventions.way && Evidence::is_needed(column)) {
    facts[way_fact(column)] = kind_of(column).stored[static_cast<int>(*conventions.way)];
  }
  if (!conventions.currency.empty()) facts[currency_fact(column)] = conventions.currency;
}

void note_declared_convention(const Column& column, const Memory& memory, Memory& facts) {
  std::optional<Way> way;
  if (is_number(column.type.id) && column.decimal_separator) {
    way = column.decimal_separator == '.' ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
  } else if (const std::string pattern = column.date_format.value_or(""); pattern.find("%m") != std::string::npos) {
    if (pattern.starts_with("%d")) way = Way::kPointOrDayFirst;
    if (pattern.starts_with("%m")) way = Way::kCommaOrMonthFirst;
  }
  if (!way) return;
  const char* declared = kind_of(column).stored[static_cast<int>(*way)];
  if (const auto fact = memory.find(way_fact(column)); fact == memory.end() || fact->second != declared)
    facts[way_fact(column)] = declared;
}

std::optional<DataFault> find_contradiction(const ColumnRules& rules, bool is_merged) {
  if (auto fault = find_second_currency(rules)) return fault;
  if (!Evidence::is_needed(rules.column)) return std::nullopt;
  const Evidence& evidence = *rules.evidence;
  const Kind& kind = kind_of(rules.column);
  const std::optional<Way> earlier = rules.remembered.way;
  if (earlier && evidence.way() != earlier) {
    const int way = static_cast<int>(*evidence.way());
    return DataFault{.problem = fmt::format("has {}, but in earlier Files this column had {}", kind.described[way],
                                            kind.described[1 - way]),
                     .remedy = fmt::format("Have it sent as they were. If the change is meant, set {} on the column, "
                                           "and check the rows that have loaded",
                                           kind.setting[way]),
                     .value = evidence.example(*evidence.way())};
  }
  // Only numbers have a reading by default, which another input's values could overturn.
  const bool has_comma = !evidence.example(Way::kCommaOrMonthFirst).empty();
  if (!is_merged || !has_comma || earlier == Way::kCommaOrMonthFirst || evidence.example_of_default().empty())
    return std::nullopt;
  return DataFault{.problem =
                       "could be either of two numbers, and the values with a decimal comma may be from another of the "
                       "Files that were merged",
                   .remedy = "Set decimal_separator on the column, or load those Files one by one",
                   .value = evidence.example_of_default()};
}

}  // namespace filedge::rows
