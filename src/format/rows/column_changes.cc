#include "format/rows/column_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "base/text.h"
#include "format/layout.h"
#include "ingest/pipeline/sources.h"

namespace filedge::rows {
namespace {

using pipeline::Column;
using Names = std::vector<std::string>;

constexpr size_t kMostUndeclaredFacts = 2'000;

std::string column_fact(const Column& column) { return "column:" + ascii_lower(column.dest); }
std::string sparse_fact(const Column& column) { return "sparse:" + ascii_lower(column.dest); }

// By FNV-1a.
std::string undeclared_fact(const std::string& name) {
  uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const unsigned char byte : format::loose_name(name)) hash = (hash ^ byte) * 0x100'0000'01B3;
  return fmt::format("undeclared:{:016x}", hash);
}

// `kind` is without its colon, which a semicolon follows in order.
auto facts_of_kind(const Memory& memory, const std::string& kind) {
  return std::ranges::subrange(memory.lower_bound(kind + ":"), memory.lower_bound(kind + ";"));
}

bool are_alike(const std::string& left, const std::string& right) {
  const auto last_part = [](const std::string& path) { return format::loose_name(path.substr(path.rfind('.') + 1)); };
  const std::string one = last_part(left);
  const std::string other = last_part(right);
  const size_t shorter = std::min(one.size(), other.size());
  const bool is_inside = one.find(other) != std::string::npos || other.find(one) != std::string::npos;
  return one == other || (shorter >= 3 && is_inside) || (shorter >= 5 && !did_you_mean(one, {other}).empty());
}

std::string in_yaml_list(const std::string& name) {
  const bool is_plain =
      ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
  return is_plain ? name.substr(0, 120) : quote(name);
}

// If an object around the column has the new name, the path inside it stays.
std::string renamed_source(const Column& column, const std::string& name) {
  std::vector<std::string> path = split(column.source, '.');
  const size_t depth = std::ranges::count(name, '.') + 1;
  if (depth >= path.size() || are_alike(name, column.source)) return name;
  path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(depth));
  return name + "." + join(path, ".");
}

[[noreturn]] void refuse_rename(const Column& column, const std::optional<std::string>& name) {
  Names names = names_of(column);
  std::ranges::transform(names, names.begin(), in_yaml_list);
  throw DataError(
      {.problem = fmt::format(
           "earlier Files had this column, but it is missing here while {} is there, so it may have been renamed",
           name ? quote(*name) : "another (withheld)"),
       .remedy = fmt::format("If so, set source: [{0}, {1}]. If not, source: [{0}, null] loads it as NULL",
                             join(names, ", "), name ? in_yaml_list(renamed_source(column, *name)) : "NEW_NAME"),
       .column = column.source});
}

// A key that comes and goes is ordinary in JSON. So it takes two of three signs: every earlier row had the column; no
// row has it now; a new name resembles its own. With all three the name need not be new: both may be sent for a while.
const std::string* find_new_name(const Column& column, Presence presence, const Names& undeclared, const Names& unknown,
                                 bool names_are_data, const Memory& memory) {
  if (column.required || may_vanish(column) || !presence.is_absent || !memory.contains(column_fact(column)))
    return nullptr;
  const int signs = (memory.contains(sparse_fact(column)) ? 0 : 1) + (presence.is_present ? 0 : 1);
  const Names& names = signs == 2 ? undeclared : unknown;
  const auto alike =
      std::ranges::find_if(names, [&](const std::string& name) { return are_alike(name, column.source); });
  if (alike != names.end()) return signs >= 1 ? &*alike : nullptr;
  return signs == 2 && !names_are_data && !unknown.empty() ? &unknown.front() : nullptr;
}

}  // namespace

void check_some_column_occurs(const pipeline::Reading& reading, const std::vector<Presence>& presence) {
  if (std::ranges::any_of(presence, &Presence::is_present) || std::ranges::none_of(presence, &Presence::is_absent))
    return;
  const auto is_supplied = [](const Column& column) { return column.supplied.has_value(); };
  throw DataError({.problem = "no record has this or any other declared column",
                   .remedy = "Check that the File holds data, and not an error from its producer, or correct source:",
                   .column = std::ranges::find(reading.columns, false, is_supplied)->source});
}

ColumnChanges compare_columns(const pipeline::Reading& reading, const std::vector<Presence>& presence,
                              const Names& undeclared, bool may_quote_names, const Memory& memory) {
  ColumnChanges changes;
  if (std::ranges::none_of(presence, &Presence::is_present)) return changes;
  Names unknown;
  std::ranges::copy_if(undeclared, std::back_inserter(unknown),
                       [&](const std::string& name) { return !memory.contains(undeclared_fact(name)); });
  const size_t known = unknown.empty() ? 0 : std::ranges::distance(facts_of_kind(memory, "undeclared"));
  const bool has_secrets = std::ranges::any_of(reading.columns, &Column::is_protected);
  const size_t room = kMostUndeclaredFacts - std::min(known, kMostUndeclaredFacts);

  for (size_t i = 0; i < presence.size(); ++i) {
    const Column& column = reading.columns[i];
    // Where names never stop coming, that one is new says nothing.
    if (const std::string* name = find_new_name(column, presence[i], undeclared, unknown, room == 0, memory)) {
      const bool may_quote = may_quote_names && (!has_secrets || are_alike(*name, column.source));
      refuse_rename(column, may_quote ? std::optional(*name) : std::nullopt);
    }
    const bool is_known = memory.contains(column_fact(column));
    if (presence[i].is_present && !is_known) changes.facts.emplace(column_fact(column), "");
    if (presence[i].is_absent && (is_known || presence[i].is_present) && !memory.contains(sparse_fact(column))) {
      changes.facts.emplace(sparse_fact(column), "");
    }
  }

  unknown.resize(std::min(unknown.size(), room));
  const bool is_first = facts_of_kind(memory, "column").empty();
  for (const std::string& name : unknown) {
    const bool is_new = changes.facts.emplace(undeclared_fact(name), "").second;
    if (is_new && !is_first) changes.new_names.push_back(may_quote_names && !has_secrets ? name : "(withheld)");
  }
  return changes;
}

}  // namespace filedge::rows
