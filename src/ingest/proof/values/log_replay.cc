#include "ingest/proof/values/log_replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/envelope/gaps.h"

namespace filedge::proof {
namespace {

using rows::Operation;

constexpr int kMostKeyChanges = 1000;

dest::LogPlace place_in(const sql::Row& row) { return {row[0].text(), row[1].integer(), row[2].integer()}; }

}  // namespace

LogReplay::LogReplay(sql::Sqlite& database) : database_(database) {
  database_.execute("CREATE TABLE logged (id INTEGER PRIMARY KEY, log, at, micros, operation, lacks, link)");
}

void LogReplay::add(int64_t rowid, int64_t file, const FileRow& change, const Layout& layout) {
  static const std::string statement = "INSERT OR REPLACE INTO logged VALUES ($1, $2, $3, $4, $5, $6, $7)";
  layouts_[file] = &layout;
  const dest::LogPlace place = dest::LogPlace::of(change.reading, change.batch, change.index);
  const Operation operation = change.batch.operations[change.index];
  if (operation == Operation::kTruncate) truncates_.add(place);
  const std::optional<size_t> kept = change.reading.position_of(pipeline::kKeptColumn);
  format::Gaps gaps;
  if (kept && !change.batch.columns[*kept].is_null(change.index))
    gaps = format::Gaps::parse(change.batch.columns[*kept].string(change.index));
  Json lacks = Json::array();
  for (const size_t column : gaps.columns) lacks.push_back(ascii_lower(change.reading.columns[column].dest));
  database_.execute(statement,
                    {rowid, place.log, place.offset, place.micros, static_cast<int64_t>(operation),
                     lacks.empty() ? sql::Value() : dump_json(lacks), gaps.link.empty() ? sql::Value() : gaps.link});
}

std::optional<size_t> LogReplay::place_of(int64_t file, const std::string& column) const {
  const std::vector<rows::DigestColumn>& columns = layouts_.at(file)->columns;
  const auto found = std::ranges::find(columns, column, [](const auto& each) { return ascii_lower(each.name); });
  return found == columns.end() ? std::nullopt : std::optional((found - columns.begin()) * kMarkBytes);
}

// Of the column's value as the key's latest change up to this place has it.
std::optional<std::string> LogReplay::mark_before(int64_t change, const dest::LogPlace& place,
                                                  const std::string& column, int depth) {
  std::optional<sql::Row> latest;
  const auto lacks_it = [&](const sql::Row& row) {
    return !row[4].is_null() && std::ranges::count(Json::parse(row[4].text()), Json(column)) > 0;
  };
  database_.run(
      "SELECT log, at, micros, operation, lacks, link, file, marks FROM expected JOIN logged ON id = expected.rowid "
      "WHERE change = $1 AND NOT deletes",
      {change}, [&](const sql::Row& row) {
        const bool gives_it = row[3].integer() == static_cast<int>(Operation::kInsert) || !lacks_it(row);
        if (gives_it && !place.is_before(place_in(row)) && (!latest || place_in(*latest).is_before(place_in(row))))
          latest = row;
      });
  if (!latest || depth == kMostKeyChanges) return std::nullopt;
  if (!lacks_it(*latest)) {
    const std::optional<size_t> at = place_of((*latest)[6].integer(), column);
    return at ? std::optional((*latest)[7].stored_text().substr(*at, kMarkBytes)) : std::nullopt;
  }
  for (const sql::Row& old : database_.query("SELECT log, at, micros, change FROM logged JOIN expected ON id = "
                                             "expected.rowid WHERE link = $1 AND deletes",
                                             {(*latest)[5]})) {
    if (auto mark = mark_before(old[3].integer(), place_in(old), column, depth + 1)) return mark;
  }
  return std::nullopt;
}

void LogReplay::reduce(bool is_partial, RowKeys& keys) {
  database_.execute(
      fmt::format("DELETE FROM expected WHERE rowid IN (SELECT id FROM logged WHERE operation > {} OR {})",
                  static_cast<int>(Operation::kDelete), truncates_.condition({"log", "at", "micros"})));
  // Beside max(), SQLite takes the other columns from the row that has it.
  database_.execute(
      "CREATE TABLE lasts AS SELECT id, file, key, marks, row, line, member, change, deletes, log, at, micros, lacks, "
      "max(rank) FROM expected JOIN logged ON id = expected.rowid GROUP BY change, log");
  if (is_partial) database_.execute("UPDATE lasts SET deletes = 1, lacks = NULL WHERE lacks IS NOT NULL");
  database_.execute("CREATE TABLE filled (id INTEGER PRIMARY KEY, key, marks)");
  if (!database_.query("SELECT 1 FROM lasts WHERE lacks IS NOT NULL LIMIT 1").empty()) {
    database_.execute("CREATE INDEX by_change ON expected (change)");
    database_.execute("CREATE INDEX by_link ON logged (link) WHERE link IS NOT NULL");
  }
  database_.run("SELECT log, at, micros, id, file, marks, change, lacks FROM lasts WHERE lacks IS NOT NULL", {},
                [&](const sql::Row& row) {
                  std::string marks = row[5].stored_text();
                  for (const Json& column : Json::parse(row[7].text())) {
                    const std::optional<size_t> at = place_of(row[4].integer(), column);
                    const auto mark = at ? mark_before(row[6].integer(), place_in(row), column, 0) : std::nullopt;
                    if (mark) marks.replace(*at, kMarkBytes, *mark);
                  }
                  database_.execute("INSERT INTO filled VALUES ($1, $2, $3)",
                                    {row[3], static_cast<int64_t>(keys.key(marks)), marks});
                });
  database_.execute("DROP TABLE expected");
  database_.execute(
      "CREATE TABLE expected AS SELECT file, coalesce(filled.key, lasts.key) AS key, coalesce(filled.marks, "
      "lasts.marks) "
      "AS marks, row, line, member, change, row_number() OVER (ORDER BY micros, log) AS rank, deletes FROM lasts "
      "LEFT JOIN filled USING (id)");
}

}  // namespace filedge::proof
