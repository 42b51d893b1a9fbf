#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "base/sql/connection.h"

struct sqlite3;
struct sqlite3_stmt;

namespace filedge::sql {

// The path in "sqlite:///relative" or "sqlite:////absolute"; nothing for any other URL.
std::optional<std::string> sqlite_path(std::string_view url);

// Commits survive a power cut. The database keeps its own journal mode.
class Sqlite : public Connection {
 public:
  // `on_open` registers functions and modules. Without `vfs` it uses SQLite's own file system. An empty `path` gives a
  // database in a temporary file that has no name.
  Sqlite(std::string path, Options options, std::function<void(sqlite3*)> on_open = {}, const char* vfs = nullptr);
  ~Sqlite() override;

  int64_t run(const std::string& statement, const Row& parameters, const RowHandler& on_row) override;

  // As `run`, for a caller that takes the values from SQLite itself.
  int64_t step_through(const std::string& statement, const Row& parameters,
                       const std::function<void(sqlite3_stmt*)>& on_row);

  const std::string& path() const { return path_; }
  const Options& options() const { return options_; }

 private:
  struct Statement {
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle;
    std::vector<size_t> parameter_of_slot;
  };

  void begin() override;
  void begin_snapshot() override { execute("BEGIN"); }
  void commit() override;
  void roll_back() noexcept override;

  void open();
  const Statement& prepared(const std::string& statement);
  bool wait_for_lock(int attempt);
  void check(int code) const;

  std::string path_;
  Options options_;
  std::function<void(sqlite3*)> on_open_;
  const char* vfs_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<std::string, Statement> statements_;
  double waiting_since_ = 0;
};

}  // namespace filedge::sql
