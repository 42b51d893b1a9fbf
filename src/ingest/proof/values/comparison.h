// Sets Files' rows against the table's, in a temporary database, so that memory does not grow with them. It holds keys
// and marks, and of the values only CDC sequences.
#pragma once

#include "base/sql/sqlite.h"
#include "ingest/proof/values/log_replay.h"
#include "ingest/proof/values/rereader.h"
#include "ingest/proof/verify.h"

namespace filedge::proof {

// How the table's rows of one File differ from it.
struct Differences {
  int64_t lacking = 0;            // rows of the File that the table does not have as they are
  int64_t surplus = 0;            // and the other way round
  std::vector<Difference> first;  // a few, in the File's order
};

class Comparison {
 public:
  Comparison();

  // Before each pass over a File. It forgets the pass before, if that was over the same.
  void start_file(const std::string& hash);
  void expect(const FileRow& row);
  void expect_change(const FileRow& row, uint64_t change_key, const std::string& rank, const Layout* layout);
  // After the last change: keeps each key's latest, unless that deletes it. Returns the sum of each File's row keys.
  // With `is_partial`, a row that keeps values of earlier changes is left out, since those may be missing.
  std::unordered_map<std::string, uint64_t> replay(bool is_partial, RowKeys& keys);

  void find_in_table(std::string_view hash, uint64_t key, const std::string& marks);
  void forget_table();

  // Once all rows are in. With `excuses_lacking`, only a row that the table has can differ.
  Differences differences(const std::string& hash, const Layout& layout, bool excuses_lacking);

 private:
  sql::Sqlite database_;
  std::optional<LogReplay> log_;
  std::map<std::string, int64_t, std::less<>> numbers_;  // by hash
  int64_t current_ = -1;
  int64_t rows_before_current_ = 0;
  bool is_balanced_ = false;
};

}  // namespace filedge::proof
