// Seeded random histories of deliveries, commits and crashes. After every step the table must equal a simple model's.
#include "dest/connector.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/random.h"
#include "base/sql/sqlite.h"
#include "dest/testing/text_file.h"
#include "dest/testing/unreliable_backend.h"
#include "ingest/pipeline/yaml/pipeline_yaml.h"

namespace filedge::dest {
namespace {

// Each row as "id seq hash".
using Table = std::multiset<std::string>;

struct Record {
  int id;
  int seq = 0;
  char op = 'u';
};
using Records = std::vector<Record>;

class History : public testing::TestWithParam<int> {
 protected:
  ~History() override { std::filesystem::remove_all(folder_); }

  void start(const std::string& settings) {
    create_folders(folder_);
    const auto pipeline_for = [&](const char* file) {
      return pipeline::parse_pipeline(
          fmt::format(
              "format: ndjson\ndest_table: t\nconnector: {{type: sqlite, url: 'sqlite:///{}/{}'}}\n"
              "columns: [{{source: id, dest: id, type: integer}}, {{source: seq, dest: seq, type: integer}}]\n{}",
              folder_, file, settings),
          "pipeline.yaml");
    };
    pipeline_ = pipeline_for("now.db");
    earlier_ = pipeline_for("earlier.db");
    Connector(pipeline_, sql::Access::kCreate).prepare();
    remember_ledger();
  }

  int below(size_t limit) { return static_cast<int>(random_() % limit); }

  TextFile& make(const Records& records, const std::string& path) {
    std::string text;
    for (const auto& [id, seq, op] : records)
      text += fmt::format(R"({{"id":{},"seq":{},"op":"{}"}})"
                          "\n",
                          id, seq, op);
    return files_.emplace_back(pipeline_, text, path, std::ssize(files_) + 1);
  }

  // By new workers, until one of them lives to see it done. Each may crash, or have missed the commit before.
  void see_through(const std::function<void(Connector&)>& work, bool may_be_stale) {
    for (bool is_done = false; !is_done;) {
      const auto stale = pipeline_.connector.kind->open(earlier_, sql::Access::kRead);
      const Trouble trouble{below(2) == 0 ? Trouble::Crash::kNone : static_cast<Trouble::Crash>(1 + below(2)),
                            may_be_stale && below(2) == 0 ? stale.get() : nullptr};
      Connector connector(pipeline_, std::make_unique<UnreliableBackend>(
                                         pipeline_.connector.kind->open(pipeline_, sql::Access::kWrite), trouble));
      connector.prepare();
      try {
        work(connector);
        is_done = true;
      } catch (const Crashed&) {
        ASSERT_THAT(table(), testing::AnyOf(before_, expected_));
      }
    }
    ASSERT_EQ(table(), expected_);
    if (below(2) == 0) remember_ledger();
    before_ = expected_;
  }

  void deliver(const Load& load) {
    see_through([&](Connector& connector) { connector.load({&load, 1}); }, !is_ordered(pipeline_.write_mode));
  }

  void expect(const std::string& hash, const Records& records) {
    for (const Record& record : records) expected_.insert(fmt::format("{} {} {}", record.id, record.seq, hash));
  }

  void expect_none_of(const std::string& hash) {
    std::erase_if(expected_, [&](const std::string& row) { return row.ends_with(hash); });
  }

  // In random order, and some of them twice.
  std::vector<size_t> shuffled_arrivals() {
    std::vector<size_t> order(files_.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = 0; i < files_.size() / 2; ++i) order.push_back(below(files_.size()));
    std::ranges::shuffle(order, random_);
    return order;
  }

  pipeline::Pipeline pipeline_;
  std::deque<TextFile> files_;
  Table expected_;
  bool compares_hashes_ = true;

 private:
  void remember_ledger() const {
    std::filesystem::copy_file(folder_ + "/now.db", folder_ + "/earlier.db",
                               std::filesystem::copy_options::overwrite_existing);
  }

  Table table() const {
    Table rows;
    sql::Sqlite(folder_ + "/now.db", {})
        .run("SELECT id || ' ' || seq || ' ' || iif($1, _source_file_hash, '') FROM t", {int64_t{compares_hashes_}},
             [&](const sql::Row& row) { rows.insert(row[0].text()); });
    return rows;
  }

  std::string folder_ = join_path(testing::TempDir(), random_hex(16));
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  pipeline::Pipeline earlier_;
  Table before_;
};

TEST_P(History, AppendHoldsTheLatestVersionOfEachFileOnce) {
  start("resend: replace");
  struct Latest {
    TextFile* file = nullptr;
    Records records;
  };
  std::map<std::string, Latest> paths;
  int next_id = 0;
  for (int step = 0; step < 40 && !HasFatalFailure(); ++step) {
    const std::string path = fmt::format("{}.ndjson", below(3));
    Latest& latest = paths[path];
    enum Event { kNew, kGrown, kCorrected, kSentAgain, kPacked, kReloaded, kUndone, kCount };
    const auto event = latest.file ? static_cast<Event>(below(kCount)) : kNew;
    SCOPED_TRACE(fmt::format("step {}: event {} at {}", step, static_cast<int>(event), path));
    if (event <= kCorrected) {
      if (event == kNew) latest.records = {{++next_id}};
      if (event != kNew) expect_none_of(latest.file->load.hash);
      if (event == kCorrected) ++latest.records[0].seq;
      latest.records.push_back({++next_id});
      latest.file = &make(latest.records, path);
      expect(latest.file->load.hash, latest.records);
      deliver(latest.file->load);
    } else if (event == kUndone) {
      const Load& load = std::exchange(latest, {}).file->load;
      expect_none_of(load.hash);
      see_through(
          [&](Connector& connector) {
            EXPECT_TRUE(connector.undo(load.hash, load.generation, {.facts = [](const auto&) { return Facts(); }}));
          },
          false);
    } else if (event == kReloaded) {
      ++latest.file->load.generation;
      deliver(latest.file->load);
    } else {
      Load again = files_[below(files_.size())].load;
      if (event == kPacked) again.hash = sha256_hex(fmt::format("packed at step {}", step));
      deliver(again);
    }
  }
}

TEST_P(History, TruncateHoldsTheLatestSnapshotInAnyOrder) {
  start("write_mode: truncate");
  std::vector<Records> snapshots;
  for (int number = 0; number < 12; ++number)
    make(snapshots.emplace_back(Records{{number}, {100, below(3)}}), "all.ndjson");
  size_t latest = 0;
  for (const size_t arrival : shuffled_arrivals()) {
    latest = std::max(latest, arrival);
    expected_.clear();
    expect(files_[latest].load.hash, snapshots[latest]);
    ASSERT_NO_FATAL_FAILURE(deliver(files_[arrival].load));
  }
}

TEST_P(History, CdcHoldsTheLatestChangeToEachKeyInAnyOrder) {
  start(
      "write_mode: cdc\ncdc: {keys: [id], operation_column: op, sequence_by: seq, operations: {insert: [c], update: "
      "[u], delete: [d]}}");
  std::vector<Records> changes;
  for (int number = 0; number < 12; ++number) {
    Records& records = changes.emplace_back(Records{{100 + number}});
    for (int id = 0; id < 4; ++id) {
      if (below(2) == 0) records.push_back({id, below(6), below(3) == 0 ? 'd' : 'u'});
    }
    make(records, fmt::format("{}.ndjson", number));
  }
  std::map<int, std::tuple<int, size_t, char>> winners;  // by key: sequence, File and operation
  for (const size_t arrival : shuffled_arrivals()) {
    for (const auto& [id, seq, op] : changes[arrival])
      winners[id] = std::max(winners[id], std::tuple(seq, arrival, op));
    expected_.clear();
    for (const auto& [id, winner] : winners) {
      if (const auto [seq, file, op] = winner; op != 'd') expect(files_[file].load.hash, {{id, seq}});
    }
    ASSERT_NO_FATAL_FAILURE(deliver(files_[arrival].load));
  }
}

// Provenance depends on the order of arrival, so these compare values only.
class Overwrites : public History {
 protected:
  // `overwrites` says whether a row of a later File takes an earlier row's place.
  void play(const std::string& settings, const std::function<bool(const Record&, const Record&)>& overwrites) {
    start(settings);
    compares_hashes_ = false;
    std::vector<Records> contents;
    for (int number = 0; number < 12; ++number) {
      Records& records = contents.emplace_back(Records{{100 + number, 100 + number}});
      for (int id = 0; id < 5; ++id) {
        if (below(2) == 0) records.push_back({id, below(3)});
      }
      make(records, fmt::format("{}.ndjson", number));
    }
    std::set<size_t> arrived;
    for (const size_t arrival : shuffled_arrivals()) {
      Load& load = files_[arrival].load;
      if (!arrived.insert(arrival).second && !pipeline_.deletes_missing && below(2) == 0) {
        ++load.generation;
        load.cause = delivery::Cause::kRequested;
      }
      Records rows;
      for (const size_t file : arrived) {
        for (const Record& later : contents[file]) std::erase_if(rows, std::bind_front(overwrites, later));
        rows.insert(rows.end(), contents[file].begin(), contents[file].end());
      }
      expected_.clear();
      expect("", rows);
      ASSERT_NO_FATAL_FAILURE(deliver(load));
      expect_ledger_to_count_the_rows();
    }
  }

 private:
  void expect_ledger_to_count_the_rows() const {
    Census census = Connector(pipeline_, sql::Access::kRead).census();
    for (const auto& [hash, entry] : census.ledger)
      EXPECT_EQ(census.displaced_of(hash).rows_left(entry), census.rows[hash]);
  }
};

TEST_P(Overwrites, UpsertHoldsTheLatestRowOfEachKeyInAnyOrder) {
  play("write_mode: upsert\nupsert: {keys: [id]}",
       [](const Record& later, const Record& row) { return later.id == row.id; });
}

TEST_P(Overwrites, UpsertOfSnapshotsHoldsTheLatestInAnyOrder) {
  play("write_mode: upsert\nupsert: {keys: [id], delete_missing: true}",
       [](const Record&, const Record&) { return true; });
}

TEST_P(Overwrites, ReplaceHoldsTheLatestRowsOfEachGroupInAnyOrder) {
  play("write_mode: replace\nreplace: {by: [seq]}",
       [](const Record& later, const Record& row) { return later.seq == row.seq; });
}

INSTANTIATE_TEST_SUITE_P(Seeds, Overwrites, testing::Range(1, 9));
INSTANTIATE_TEST_SUITE_P(Seeds, History, testing::Range(1, 9));

}  // namespace
}  // namespace filedge::dest
