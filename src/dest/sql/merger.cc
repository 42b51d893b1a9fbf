#include "dest/sql/merger.h"

#include <fmt/format.h>

#include "base/text.h"

namespace filedge::dest {

void keep_latest_per_key(const SqlTable& table, RowWriter& writer) {
  const pipeline::Reading& reading = table.pipeline.reading;
  sql::Connection& database = table.engine.connection();
  const Side plain = staged_side(reading, "");
  const std::string repeats = "SELECT 1 FROM {} GROUP BY {} HAVING count(*) > 1 LIMIT 1";
  if (database.query(fmt::format(fmt::runtime(repeats), kStageTable, join(plain.keys, ", "))).empty()) return;

  const Side order = compared(reading, plain, table.comparable());
  const auto window = [&](const Texts& partition) {
    return fmt::format("WINDOW w AS (PARTITION BY {} ORDER BY {} DESC)", join(partition, ", "),
                       join(plus(order.sequence, {"file_position", "row_index"}), " DESC, "));
  };
  const Texts rank = plus(plain.sequence, {"file_position"});
  Texts next = rank;
  for (std::string& part : next) part = "lead(" + part + ") OVER w";
  writer.create_temporary(
      "_filedge_ranks",
      fmt::format("AS SELECT * FROM (SELECT file_position, row_index, row_number() OVER w AS place, ({}) AS is_tied "
                  "FROM {} {}) AS ranked WHERE place > 1 OR is_tied",
                  pairs(next, rank), kStageTable, window(order.keys)));

  if ((!reading.cdc || !reading.cdc->last_tie_wins) && writer.count("_filedge_ranks", "is_tied") > 0) {
    const TieSearch search{
        fmt::format("(SELECT * FROM (SELECT *, row_number() OVER w AS place FROM {} {}) AS ranked WHERE place = 1)",
                    kStageTable, window(plus(order.keys, {"file_position"}))),
        kStageTable, "s.file_position = w.file_position", "TEXT"};
    const auto ties = database.query(finding_tie(reading, search, table.comparable()));
    if (!ties.empty()) throw tie_error(table.pipeline, ties[0]);
  }
  database.execute(
      fmt::format("DELETE FROM {} WHERE (file_position, row_index) IN (SELECT file_position, row_index "
                  "FROM _filedge_ranks WHERE place > 1)",
                  kStageTable));
}

}  // namespace filedge::dest
