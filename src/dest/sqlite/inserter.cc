#include "dest/sqlite/inserter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/crash_point.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::dest {
namespace {

std::string copy_page(const std::string& insert_into) {
  return fmt::format("{} SELECT * FROM {}", insert_into, PageDatabase::kTable);
}

// SQLite trusts a copied record to keep its table's constraints, so these claim only what is always true.
std::string page_columns(const Insertion& insertion) {
  std::vector<std::string> definitions;
  definitions.reserve(insertion.columns.size());
  for (size_t i = 0; i < insertion.columns.size(); ++i) {
    const bool is_provenance = i >= insertion.data_column_count();
    definitions.push_back(fmt::format("c{} {}{}", i, insertion.columns[i].type, is_provenance ? " NOT NULL" : ""));
  }
  return join(definitions, ", ");
}

}  // namespace

int64_t SqliteInserter::insert(sql::Connection& database, const Insertion& insertion,
                               const std::string& conflict_clause) {
  // Appended pages are never looked at again, and leave fastest from a cache that fits the processor's.
  const bool has_index = !database.query("SELECT 1 FROM pragma_index_list($1)", {table_}).empty();
  database.execute(has_index ? "PRAGMA cache_size = -65536" : "PRAGMA cache_size = -1024");

  const std::string insert_into = fmt::format("INSERT{} INTO {}", conflict_clause, insertion.table);
  return takes_whole_records(database, insertion, insert_into) ? insert_records(database, insertion, insert_into)
                                                               : insert_values(database, insertion, insert_into);
}

// And in their order, since a record has no names.
bool SqliteInserter::has_only_these_columns(sql::Connection& database, const Insertion& insertion) const {
  const std::vector<sql::Row> live = database.query("SELECT name FROM pragma_table_xinfo($1, 'main')", {table_});
  return std::ranges::equal(live, insertion.columns, [](const sql::Row& row, const TableColumn& column) {
    return row[0].text() == column.name;
  });
}

// Between two tables that are alike, SQLite copies records without taking them apart, in a third of the time.
bool SqliteInserter::takes_whole_records(sql::Connection& database, const Insertion& insertion,
                                         const std::string& insert_into) {
  if (!insertion.ingested_at || !has_only_these_columns(database, insertion)) return false;
  if (database.query_value("SELECT * FROM pragma_encoding").text() != "UTF-8") return false;
  if (!pages_) pages_.emplace(page_columns(insertion));
  pages_->attach_to(database);
  // For an index, a trigger or a constraint it builds each record anew. That is as right, but slower than values.
  const std::vector<sql::Row> program = database.query("EXPLAIN " + copy_page(insert_into));
  return std::ranges::none_of(program, [](const sql::Row& step) { return step[1].text() == "MakeRecord"; });
}

int64_t SqliteInserter::insert_records(sql::Connection& database, const Insertion& insertion,
                                       const std::string& insert_into) {
  const std::string copy = copy_page(insert_into);
  const std::string ingested_at = format_timestamp(*insertion.ingested_at);
  RecordPage& page = pages_->page();
  page.clear();  // a load that failed leaves its rows there
  int64_t kept = 0;
  while (std::optional<FileBatch> piece = insertion.next_piece()) {
    while (piece) {
      piece->batch.take_front(page.add(piece->batch, piece->hash, ingested_at));
      if (piece->batch.size == 0) break;
      if (page.empty()) {  // the next row is larger than a page
        Insertion rest = insertion;
        rest.next_piece = [&] { return std::exchange(piece, std::nullopt); };
        kept += insert_values(database, rest, insert_into);
      } else {
        kept += database.execute(copy);
        page.clear();
        crash_point("sqlite.page_copied");
      }
    }
  }
  return page.empty() ? kept : kept + database.execute(copy);
}

int64_t SqliteInserter::insert_values(sql::Connection& database, const Insertion& insertion,
                                      const std::string& insert_into) {
  // For one File the provenance columns are constants, which cost SQLite nothing per row.
  sql::Row constants;
  if (insertion.ingested_at && insertion.hashes.size() == 1)
    constants = {insertion.hashes[0], format_timestamp(*insertion.ingested_at)};
  const size_t width = insertion.columns.size() - constants.size();
  const std::string pieces = fmt::format("temp._filedge_pieces_{}", width);
  database.execute(fmt::format("CREATE VIRTUAL TABLE IF NOT EXISTS {} USING {}({})", pieces, kPieceModule, width));

  feed_ = {&insertion};
  try {
    return database.execute(fmt::format("{} ({}) SELECT *{} FROM {}", insert_into, insertion.column_list(),
                                        constants.empty() ? "" : ", $1, $2", pieces),
                            constants);
  } catch (...) {
    if (feed_.failure) std::rethrow_exception(std::exchange(feed_.failure, nullptr));
    throw;
  }
}

}  // namespace filedge::dest
