#include "ingest/proof/values/comparison.h"

#include <algorithm>
#include <utility>

namespace filedge::proof {
namespace {

using Kind = Difference::Kind;

constexpr int64_t kMostListed = 10;

sql::Value value_of(uint64_t key) { return static_cast<int64_t>(key); }

// From a row that starts with the row, line and member.
Difference difference_at(const sql::Row& row, Kind kind) {
  return {kind, row[0].integer(), row[1].integer(), row[2].text()};
}

// A row that only the table has, and the File's row that is most like it.
class Stranger {
 public:
  explicit Stranger(std::string marks) : marks_(std::move(marks)) {}

  void consider(const sql::Row& lacking, const Layout& layout) {
    const std::string& marks = lacking[3].stored_text();
    agrees_.assign(layout.columns.size(), false);
    for (size_t i = 0; i < agrees_.size(); ++i)
      agrees_[i] = marks.compare(i * kMarkBytes, kMarkBytes, marks_, i * kMarkBytes, kMarkBytes) == 0;
    // Among equals the earlier columns count, where a key usually is.
    const int64_t count = std::ranges::count(agrees_, true);
    if (std::tie(count, agrees_) <= std::tie(best_count_, best_agrees_)) return;
    best_count_ = count;
    best_agrees_ = agrees_;
    difference = difference_at(lacking, Kind::kChanged);
    for (size_t i = 0; i < agrees_.size(); ++i) {
      if (!agrees_[i]) difference.columns.push_back(layout.columns[i].name);
    }
  }

  int64_t likeness() const { return best_count_; }

  Difference difference{Kind::kAdded};

 private:
  std::string marks_;
  std::vector<bool> agrees_;
  std::vector<bool> best_agrees_;
  int64_t best_count_ = -1;
};

}  // namespace

Comparison::Comparison()
    : database_("", {.role = "The temporary database for comparing, in TMPDIR or /var/tmp,", .interruptible = true}) {
  for (const char* statement : {"PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", "BEGIN",
                                "CREATE TABLE expected (file, key, marks, row, line, member, change, rank, deletes)",
                                "CREATE TABLE found (file, key, marks)"}) {
    database_.execute(statement);
  }
}

void Comparison::start_file(const std::string& hash) {
  const int64_t number = numbers_.try_emplace(hash, std::ssize(numbers_)).first->second;
  if (std::exchange(current_, number) == number)
    database_.execute("DELETE FROM expected WHERE rowid > $1", {rows_before_current_});
  rows_before_current_ = database_.query_value("SELECT max(rowid) FROM expected").integer();
}

void Comparison::expect(const FileRow& row) { expect_change(row, 0, "", nullptr); }

void Comparison::expect_change(const FileRow& row, uint64_t change_key, const std::string& rank, const Layout* layout) {
  static const std::string statement = "INSERT INTO expected VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
  const bool deletes = row.batch.operations && row.batch.operations[row.index] == rows::Operation::kDelete;
  database_.execute(statement, {current_, value_of(row.key), row.marks, row.place.row, row.place.line, row.place.member,
                                value_of(change_key), rank, int64_t{deletes}});
  if (!layout || row.reading.envelope() == pipeline::Envelope::kNone) return;
  if (!log_) log_.emplace(database_);
  log_->add(database_.query_value("SELECT last_insert_rowid()").integer(), current_, row, *layout);
}

std::unordered_map<std::string, uint64_t> Comparison::replay(bool is_partial, RowKeys& keys) {
  if (log_) log_->reduce(is_partial, keys);
  // Beside max(), SQLite takes the other columns from the row that has it.
  database_.execute(
      "CREATE TABLE winners AS SELECT file, key, marks, row, line, member FROM (SELECT *, max(rank) FROM "
      "expected GROUP BY change) WHERE NOT deletes");
  database_.execute("ALTER TABLE expected RENAME TO changes");
  database_.execute("ALTER TABLE winners RENAME TO expected");
  std::vector<uint64_t> by_number(numbers_.size());
  database_.run("SELECT file, key FROM expected", {},
                [&](const sql::Row& row) { by_number[row[0].integer()] += static_cast<uint64_t>(row[1].integer()); });
  std::unordered_map<std::string, uint64_t> sums;
  for (const auto& [hash, number] : numbers_) sums[hash] = by_number[number];
  return sums;
}

void Comparison::find_in_table(std::string_view hash, uint64_t key, const std::string& marks) {
  static const std::string statement = "INSERT INTO found VALUES ($1, $2, $3)";
  if (const auto number = numbers_.find(hash); number != numbers_.end())
    database_.execute(statement, {number->second, value_of(key), marks});
}

void Comparison::forget_table() { database_.execute("DELETE FROM found"); }

Differences Comparison::differences(const std::string& hash, const Layout& layout, bool excuses_lacking) {
  if (!std::exchange(is_balanced_, true)) {
    database_.execute(
        "CREATE TABLE balance AS SELECT file, max(row) AS row, line, member, marks, sum(side) AS surplus FROM (SELECT "
        "file, "
        "key, marks, row, line, member, -1 AS side FROM expected UNION ALL SELECT file, key, marks, 0, 0, '', 1 FROM "
        "found) "
        "GROUP BY file, key HAVING surplus <> 0");
    database_.execute("CREATE INDEX by_file ON balance (file, row)");
  }
  const sql::Row file = {numbers_.at(hash)};
  const sql::Row totals = database_.query(
      "SELECT sum(max(-surplus, 0)), sum(max(surplus, 0)), sum(surplus) FILTER (WHERE row = 0) FROM balance WHERE file "
      "= $1",
      file)[0];
  Differences result{.lacking = totals[0].integer(), .surplus = totals[1].integer()};
  const int64_t stranger_count = totals[2].integer();
  const auto each = [&](const char* condition, int64_t most, const sql::Connection::RowHandler& on_row) {
    database_.run(std::string("SELECT row, line, member, marks FROM balance WHERE file = $1 AND ") + condition +
                      " ORDER BY row LIMIT $2",
                  {file[0], most}, on_row);
  };

  std::vector<Stranger> strangers;
  each("row = 0", kMostListed, [&](const sql::Row& row) { strangers.emplace_back(row[3].text()); });
  each("surplus < 0", strangers.empty() ? 0 : -1, [&](const sql::Row& row) {
    for (Stranger& stranger : strangers) stranger.consider(row, layout);
  });
  std::ranges::stable_sort(strangers, std::greater(), &Stranger::likeness);
  std::set<int64_t> changed;
  for (const Stranger& stranger : strangers) {
    if (stranger.difference.kind == Kind::kChanged && changed.insert(stranger.difference.row).second)
      result.first.push_back(stranger.difference);
  }
  // Only once every stranger has had its pick is it known which rows are simply not there.
  if (!excuses_lacking && stranger_count <= kMostListed && result.lacking > stranger_count) {
    each("surplus < 0", kMostListed, [&](const sql::Row& row) {
      if (!changed.contains(row[0].integer())) result.first.push_back(difference_at(row, Kind::kMissing));
    });
  }
  each("surplus > 0 AND row > 0", kMostListed,
       [&](const sql::Row& row) { result.first.push_back(difference_at(row, Kind::kRepeated)); });
  std::ranges::stable_sort(result.first, {}, &Difference::row);
  result.first.resize(std::min<size_t>(result.first.size(), kMostListed));
  if (stranger_count > result.lacking) result.first.push_back({Kind::kAdded});
  if (excuses_lacking) result.lacking = 0;
  return result;
}

}  // namespace filedge::proof
