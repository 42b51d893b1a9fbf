#include "dest/protocol/merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::dest {

Side side_of(const pipeline::Reading& reading, const ColumnSpelling& column) {
  Side side;
  for (const size_t key : reading.keys) side.keys.push_back(column(key));
  for (const size_t part : reading.sequence) side.sequence.push_back(column(part));
  return side;
}

Side staged_side(const pipeline::Reading& reading, const char* prefix) {
  return side_of(reading, [&](size_t position) { return fmt::format("{}c{}", prefix, position); });
}

// Not by position in `columns:`, which may be reordered while the tombstones last.
Side tombstone_side(const pipeline::Reading& reading, const char* prefix) {
  Side side;
  for (size_t i = 1; i <= reading.keys.size(); ++i) side.keys.push_back(fmt::format("{}key_{}", prefix, i));
  for (size_t i = 1; i <= reading.sequence.size(); ++i)
    side.sequence.push_back(fmt::format("{}sequence_{}", prefix, i));
  return side;
}

Side compared(const pipeline::Reading& reading, Side side, const Comparable& comparable) {
  std::ranges::transform(reading.keys, side.keys, side.keys.begin(), comparable);
  std::ranges::transform(reading.sequence, side.sequence, side.sequence.begin(), comparable);
  return side;
}

Texts plus(Texts list, const Texts& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

std::string pairs(const Texts& left, const Texts& right, std::string_view separator) {
  Texts parts(left.size());
  for (size_t i = 0; i < left.size(); ++i) parts[i] = left[i] + " = " + right[i];
  return join(parts, separator);
}

std::string tombstone_definitions(const pipeline::Reading& reading, const ColumnSpelling& type) {
  const Side typed =
      compared(reading, tombstone_side(reading), [&](size_t at, const auto& name) { return name + " " + type(at); });
  return join(plus(typed.keys, typed.sequence), ", ");
}

std::string counting_repeated_keys(const std::string& table, const Texts& keys) {
  return fmt::format("SELECT COUNT(*) FROM (SELECT 1 AS one FROM {} AS t GROUP BY {} HAVING COUNT(*) > 1) AS repeated",
                     table, join(keys, ", "));
}

std::string finding_tie(const pipeline::Reading& reading, const TieSearch& search, const Comparable& comparable) {
  const Side winner = compared(reading, staged_side(reading, "w."), comparable);
  const Side other = compared(reading, staged_side(reading, "s."), comparable);
  std::string keys;
  for (size_t i = 0; i < winner.keys.size(); ++i)
    keys += fmt::format(", CAST({} AS {}) AS key_{}", winner.keys[i], search.text_type, i + 1);
  // CASE, because a chain of ORs over a wide table would nest too deeply.
  std::string differs = "CASE WHEN s.operation <> w.operation THEN TRUE";
  for (size_t i = 0; i < reading.columns.size(); ++i) {
    differs += fmt::format(" WHEN ({}) IS DISTINCT FROM ({}) THEN TRUE", comparable(i, fmt::format("s.c{}", i)),
                           comparable(i, fmt::format("w.c{}", i)));
  }
  return fmt::format(
      "SELECT w.{0} AS last_row, s.{0} AS other_row{1} FROM {2} AS w JOIN {3} AS s ON {4} AND {5} "
      "WHERE {6} ELSE FALSE END ORDER BY 1, 2 LIMIT 1",
      "row_index", keys, search.winners, search.changes, search.condition,
      pairs(plus(other.keys, other.sequence), plus(winner.keys, winner.sequence)), differs);
}

}  // namespace filedge::dest
