#include "base/sql/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::sql {
namespace {

constexpr size_t kMostCachedStatements = 64;
constexpr int kStepsBetweenStopChecks = 100'000;

// Memory statistics take a global lock on every allocation, and can be turned off only before SQLite's first use.
[[maybe_unused]] const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

// To SQLite "$2" is a name, numbered by where it first appears.
std::vector<size_t> parameter_of_each_slot(sqlite3_stmt* statement) {
  std::vector<size_t> parameters;
  for (int slot = 1; slot <= sqlite3_bind_parameter_count(statement); ++slot) {
    parameters.push_back(std::strtoul(sqlite3_bind_parameter_name(statement, slot) + 1, nullptr, 10) - 1);
  }
  return parameters;
}

// Texts are not copied: every slot is bound anew before the statement runs again.
int bind_all(sqlite3_stmt* statement, const std::vector<size_t>& parameter_of_slot, const Row& parameters) {
  for (int slot = 1; slot <= std::ssize(parameter_of_slot); ++slot) {
    const Value& value = parameters.at(parameter_of_slot[slot - 1]);
    int code = SQLITE_OK;
    if (value.is_null()) {
      code = sqlite3_bind_null(statement, slot);
    } else if (value.is_integer()) {
      code = sqlite3_bind_int64(statement, slot, value.integer());
    } else {
      const std::string& text = value.stored_text();
      code = sqlite3_bind_text64(statement, slot, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    if (code != SQLITE_OK) return code;
  }
  return SQLITE_OK;
}

Value read_cell(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return static_cast<int64_t>(sqlite3_column_int64(statement, column));
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      return std::string(text, text + sqlite3_column_bytes(statement, column));
  }
}

}  // namespace

std::optional<std::string> sqlite_path(std::string_view url) {
  constexpr std::string_view kScheme = "sqlite:///";
  if (!url.starts_with(kScheme)) return std::nullopt;
  url.remove_prefix(kScheme.size());
  if (url.empty() || url == ":memory:") return std::nullopt;
  return std::string(url);
}

Sqlite::Sqlite(std::string path, Options options, std::function<void(sqlite3*)> on_open, const char* vfs)
    : path_(std::move(path)),
      options_(std::move(options)),
      on_open_(std::move(on_open)),
      vfs_(vfs),
      handle_(nullptr, sqlite3_close_v2) {}

Sqlite::~Sqlite() = default;

void Sqlite::open() {
  if (const std::string folder = parent_folder(path_); !path_exists(folder)) {
    throw Unavailable(fmt::format("{} {}: the folder {} does not exist.", options_.role, quote(path_), quote(folder)),
                      Unavailable::Retry::kPointless);
  }
  // A reader also opens for writing, or it could not roll back what a killed writer left behind.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
                    (options_.access == Access::kCreate ? SQLITE_OPEN_CREATE : 0);
  // With "./" in front, a name such as "file:x" is not taken for a URI.
  const std::string file = path_.empty() || path_.starts_with('/') ? path_ : "./" + path_;
  sqlite3* handle = nullptr;
  const int code = sqlite3_open_v2(file.c_str(), &handle, flags, vfs_);
  handle_.reset(handle);
  try {
    check(code);
    sqlite3_busy_handler(
        handle, [](void* self, int attempt) -> int { return static_cast<Sqlite*>(self)->wait_for_lock(attempt); },
        this);
    if (options_.interruptible) {
      sqlite3_progress_handler(handle, kStepsBetweenStopChecks, [](void*) -> int { return stop_requested(); }, nullptr);
    }
    if (on_open_) on_open_(handle);
    // EXTRA also syncs the journal's removal, without which a power cut can undo a reported commit.
    execute(options_.access == Access::kRead ? "PRAGMA query_only = ON" : "PRAGMA synchronous = EXTRA");
    // A transaction that outgrows the cache has to sync its journal early, and to read its pages again.
    if (options_.access != Access::kRead) execute("PRAGMA cache_size = -16384");
  } catch (...) {
    statements_.clear();
    handle_.reset();
    throw;
  }
}

bool Sqlite::wait_for_lock(int attempt) {
  if (attempt == 0) waiting_since_ = steady_seconds();
  if (options_.interruptible && stop_requested()) return false;
  if (steady_seconds() - waiting_since_ >= options_.lock_timeout_seconds) return false;
  ::usleep(1000 * std::min(attempt + 1, 10));
  return true;
}

const Sqlite::Statement& Sqlite::prepared(const std::string& statement) {
  if (!handle_) open();
  // SQLite prepares any other statement again when the schema changes. This one would read the freed schema.
  if (statement.starts_with("EXPLAIN")) statements_.erase(statement);
  if (const auto found = statements_.find(statement); found != statements_.end()) return found->second;
  if (statements_.size() >= kMostCachedStatements) statements_.clear();
  sqlite3_stmt* compiled = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), statement.c_str(), -1, &compiled, nullptr));
  return statements_.emplace(statement, Statement{{compiled, sqlite3_finalize}, parameter_of_each_slot(compiled)})
      .first->second;
}

int64_t Sqlite::run(const std::string& statement, const Row& parameters, const RowHandler& on_row) {
  Row row;
  return step_through(statement, parameters, [&](sqlite3_stmt* running) {
    if (!on_row) return;
    row.resize(sqlite3_column_count(running));
    for (size_t column = 0; column < row.size(); ++column) row[column] = read_cell(running, static_cast<int>(column));
    on_row(row);
  });
}

int64_t Sqlite::step_through(const std::string& statement, const Row& parameters,
                             const std::function<void(sqlite3_stmt*)>& on_row) {
  const auto& [compiled, parameter_of_slot] = prepared(statement);
  const decltype(Statement::handle) running(compiled.get(), sqlite3_reset);
  check(bind_all(running.get(), parameter_of_slot, parameters));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(running.get())) == SQLITE_ROW) on_row(running.get());
  // A function in an index, a check or a trigger has refused a value. "No such …" is about the schema instead.
  if (code == SQLITE_ERROR && (statement.starts_with("INSERT") || statement.starts_with("UPDATE"))) {
    const std::string reason = sqlite3_errmsg(handle_.get());
    if (!reason.starts_with("no such") && !reason.starts_with("table ")) throw Rejected(reason);
  }
  check(code);
  return sqlite3_changes64(handle_.get());
}

void Sqlite::begin() { execute("BEGIN IMMEDIATE"); }

void Sqlite::commit() { execute("COMMIT"); }

void Sqlite::roll_back() noexcept {
  if (!handle_ || sqlite3_get_autocommit(handle_.get()) != 0) return;
  if (sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr) == SQLITE_OK) return;
  statements_.clear();
  handle_.reset();
}

void Sqlite::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  if (options_.interruptible) throw_if_stop_requested();
  std::string reason = sqlite3_errmsg(handle_.get());
  if (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG) throw Rejected(reason);

  const std::string name = options_.role + " " + quote(path_);
  if (code == SQLITE_BUSY) {
    throw Busy(fmt::format("{} stayed locked by another process for {} s.", name, options_.lock_timeout_seconds));
  }
  if (const int error = sqlite3_system_errno(handle_.get());
      error && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    reason += " (" + std::generic_category().message(error) + ")";
  }
  const char* remedy = code == SQLITE_FULL       ? " Free some space."
                       : code == SQLITE_READONLY ? " Both the file and its folder must be writable."
                                                 : "";
  throw Unavailable(fmt::format("{}: {}.{}", name, reason, remedy), Unavailable::Retry::kPointless);
}

}  // namespace filedge::sql
