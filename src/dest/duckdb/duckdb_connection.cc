#include "dest/duckdb/duckdb_connection.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <deque>
#include <system_error>
#include <utility>

#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/duckdb/early_sync.h"

namespace filedge::dest {
namespace {

using Retry = Unavailable::Retry;

template <typename Function>
Function library_function(const char* name) {
  static void* const library = ::dlopen("libduckdb.so", RTLD_LAZY | RTLD_LOCAL);
  void* function = library ? ::dlsym(library, name) : nullptr;
  if (!function) throw Unavailable(fmt::format("cannot load {} from libduckdb.so", name), Retry::kPointless);
  return reinterpret_cast<Function>(function);
}

const AdbcDriver& load_driver() {
  static const AdbcDriver loaded = [] {
    AdbcDriver functions{};
    library_function<AdbcDriverInitFunc>("duckdb_adbc_init")(ADBC_VERSION_1_0_0, &functions, nullptr);
    return functions;
  }();
  return loaded;
}

// An Arrow C structure that is released with its scope.
template <typename T>
struct Released : T {
  Released() : T{} {}
  explicit Released(const T& value) : T(value) {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release) this->release(this);
  }
};

// The parameters as a batch of one row.
BatchFeed feed_of(const sql::Row& parameters) {
  struct Cell {
    uint8_t valid;
    int64_t number;
    std::string text;
    std::array<int32_t, 2> offsets;
  };
  const auto cells = std::make_shared<std::deque<Cell>>();
  BatchFeed feed;
  std::optional<rows::Batch> batch = rows::Batch{.size = 1, .memory = cells};
  for (const sql::Value& value : parameters) {
    Cell& cell = cells->emplace_back(!value.is_null(), value.integer(), value.text());
    cell.offsets = {0, static_cast<int32_t>(cell.text.size())};
    const pipeline::ColumnType type{value.is_integer() ? pipeline::TypeId::kInteger : pipeline::TypeId::kString};
    const void* values = value.is_integer() ? static_cast<void*>(&cell.number) : cell.offsets.data();
    batch->columns.push_back({type, &cell.valid, values, cell.text.data()});
    feed.fields.push_back({std::to_string(cells->size()), type});
  }
  feed.next_batch = [batch]() mutable { return std::exchange(batch, std::nullopt); };
  return feed;
}

sql::Value read_cell(const ArrowArray& array, std::string_view format, size_t row) {
  const rows::ColumnView view{.validity = static_cast<const uint8_t*>(array.buffers[0]),
                              .values = array.buffers[1],
                              .text = format == "u" ? static_cast<const char*>(array.buffers[2]) : nullptr};
  row += array.offset;
  if (view.is_null(row)) return {};
  if (format == "u") return std::string(view.string(row));
  if (format == "l") return view.integer(row);
  if (format == "i") return int64_t{static_cast<const int32_t*>(view.values)[row]};
  throw std::logic_error(fmt::format("a DuckDB result has the unexpected type {}", format));
}

}  // namespace

class DuckDbConnection::Statement {
 public:
  Statement(DuckDbConnection& owner, AdbcConnection& connection) : owner_(owner) {
    owner.check(owner.driver_->StatementNew(&connection, &handle_, &owner.error_));
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { owner_.driver_->StatementRelease(&handle_, nullptr); }

  template <typename Function, typename... Arguments>
  void call(Function function, Arguments... arguments) {
    owner_.check(function(&handle_, arguments..., &owner_.error_));
  }

  void bind(BatchFeed& feed) {
    Released<ArrowArrayStream> stream(export_stream(feed));
    call(owner_.driver_->StatementBindStream, &stream);
  }

 private:
  DuckDbConnection& owner_;
  AdbcStatement handle_{};
};

void DuckDbConnection::try_to_open() {
  const std::pair<const char*, std::string> settings[] = {
      {"path", path_},
      {"access_mode", options_.access == sql::Access::kRead ? "READ_ONLY" : "READ_WRITE"},
      // DuckDB would take most of the machine's memory; past this it spills to a folder beside the file.
      {"memory_limit", "700MB"},
      // Each full row group is written at once; five large ones would have to be spilled.
      {"write_buffer_row_group_count", "1"},
      // With it, 1.5.1 keeps stale row positions after whole row groups are deleted, and earlier releases fail on them.
      {"experimental_metadata_reuse", "false"},
      {"autoinstall_known_extensions", "false"}};
  check(driver_->DatabaseNew(&database_, &error_));
  for (const auto& [name, value] : settings)
    check(driver_->DatabaseSetOption(&database_, name, value.c_str(), &error_));
  check(driver_->DatabaseInit(&database_, &error_));
  second_descriptor_.emplace(path_);
  check(driver_->ConnectionNew(&connection_, &error_));
  check(driver_->ConnectionInit(&connection_, &database_, &error_));
}

void DuckDbConnection::open() {
  driver_ = &load_driver();
  // A reader usually holds the file for a whole session, so a long wait would only delay the news.
  const double deadline = steady_seconds() + std::min(options_.lock_timeout_seconds, 5.0);
  while (true) {
    try {
      return try_to_open();
    } catch (const sql::Busy&) {
      close();
      if (steady_seconds() >= deadline) throw;
      sleep_unless_stopped(0.05);
    } catch (...) {
      close();
      throw;
    }
  }
}

void DuckDbConnection::close() noexcept {
  if (connection_.private_data) driver_->ConnectionRelease(&connection_, nullptr);
  if (database_.private_data) driver_->DatabaseRelease(&database_, nullptr);
  connection_ = {};
  database_ = {};
  second_descriptor_.reset();
  views_.clear();
  cores_ = 0;
}

void DuckDbConnection::begin() {
  execute("BEGIN");
  in_transaction_ = true;
}

// A commit that fails has also ended the transaction.
void DuckDbConnection::commit() {
  in_transaction_ = false;
  execute("COMMIT");
}

void DuckDbConnection::roll_back() noexcept {
  try {
    if (std::exchange(in_transaction_, false)) execute("ROLLBACK");
  } catch (const std::exception&) {
    close();
  }
}

int64_t DuckDbConnection::run(const std::string& statement, const sql::Row& parameters, const RowHandler& on_row) {
  BatchFeed feed = feed_of(parameters);
  if (!connection_.private_data) open();
  Statement running(*this, connection_);
  running.call(driver_->StatementSetSqlQuery, statement.c_str());
  if (!parameters.empty()) running.bind(feed);
  Released<ArrowArrayStream> result;
  running.call(driver_->StatementExecuteQuery, &result, nullptr);

  Released<ArrowSchema> schema;
  const auto check_result = [&](int code) {
    if (code != 0) fail(result.get_last_error(&result) ? result.get_last_error(&result) : "cannot read a result");
  };
  check_result(result.get_schema(&result, &schema));
  // A statement that changes rows answers with their count.
  const bool is_count = schema.n_children == 1 && std::string_view(schema.children[0]->name) == "Count";
  if (!on_row && !is_count) return 0;

  sql::Row row(schema.n_children);
  while (true) {
    Released<ArrowArray> array;
    check_result(result.get_next(&result, &array));
    if (!array.release) return is_count ? row[0].integer() : 0;
    for (int64_t number = 0; number < array.length; ++number) {
      for (size_t i = 0; i < row.size(); ++i)
        row[i] = read_cell(*array.children[i], schema.children[i]->format, number);
      if (on_row) on_row(row);
    }
  }
}

// The view holds pointers, so it must never reach the file: a second connection puts it in a catalog in memory.
std::string DuckDbConnection::view_of_feed() {
  std::string name = "rows";
  for (const ArrowField& field : feed_.fields) name += field.type.to_string() + (field.has_time_zone ? "Z " : " ");
  name = "rows_" + sha256_hex(name).substr(0, 16);
  if (views_.contains(name)) return "_filedge_memory." + name;

  const auto release = [this](AdbcConnection* connection) { driver_->ConnectionRelease(connection, nullptr); };
  AdbcConnection second{};
  check(driver_->ConnectionNew(&second, &error_));
  const std::unique_ptr<AdbcConnection, decltype(release)> released(&second, release);
  check(driver_->ConnectionInit(&second, &database_, &error_));
  for (const char* statement : {"ATTACH IF NOT EXISTS ':memory:' AS _filedge_memory", "USE _filedge_memory"}) {
    Statement running(*this, second);
    running.call(driver_->StatementSetSqlQuery, statement);
    running.call(driver_->StatementExecuteQuery, nullptr, nullptr);
  }
  // ADBC has no call for this. In the pinned DuckDB its private data starts with the C API's connection.
  const auto scan = library_function<int (*)(void*, const char*, ArrowArrayStream*)>("duckdb_arrow_scan");
  if (scan(*static_cast<void**>(second.private_data), name.c_str(), &stream_) != 0) fail("cannot read Arrow batches");
  views_.insert(name);
  return "_filedge_memory." + name;
}

int64_t DuckDbConnection::execute_from(const std::string& statement, const sql::Row& parameters, BatchFeed feed) {
  feed_ = std::move(feed);
  EarlySync early_sync(second_descriptor_ ? second_descriptor_->get() : -1);
  int64_t changed = 0;
  std::exception_ptr failure;
  try {
    changed = execute(statement + " FROM " + view_of_feed(), parameters);
  } catch (...) {
    failure = std::current_exception();
  }
  if (const int error = early_sync.finish()) fail("cannot sync the file: " + std::generic_category().message(error));
  if (feed_.failure || failure) std::rethrow_exception(feed_.failure ? feed_.failure : failure);
  return changed;
}

int64_t DuckDbConnection::limit_threads(int64_t most) {
  if (cores_ == 0) threads_ = cores_ = query_value("SELECT current_setting('threads')").integer();
  const int64_t wanted = std::min(most, cores_);
  if (wanted != threads_) execute(fmt::format("SET threads = {}", wanted));
  return threads_ = wanted;
}

void DuckDbConnection::check(AdbcStatusCode status) {
  if (status == ADBC_STATUS_OK) return;
  const std::string message = error_.message ? error_.message : "unknown error";
  if (error_.release) error_.release(&error_);
  error_ = {};
  fail(message);
}

void DuckDbConnection::fail(std::string message) const {
  message = storable(trim(message.substr(0, std::min<size_t>(message.find('\n'), 600))));
  if (message.ends_with('.')) message.pop_back();
  const auto says = [&](std::string_view phrase) { return message.find(phrase) != std::string::npos; };
  if (message.starts_with("Constraint Error") || message.starts_with("Conversion Error") ||
      message.starts_with("Invalid Input Error") || message.starts_with("Out of Range Error") ||
      says("constraint violation")) {
    throw sql::Rejected(message);
  }
  const std::string name = options_.role + " " + quote(path_);
  if (says("Could not set lock")) {
    const size_t holder = message.find("(PID ");
    throw sql::Busy(fmt::format(
        "{} is locked by another process{}. DuckDB allows one at a time: close it there, or wait for that run to end.",
        name, holder == std::string::npos ? "" : " " + message.substr(holder, message.find(')', holder) - holder + 1)));
  }
  throw Unavailable(fmt::format("{}: {}.", name, message), Retry::kPointless);
}

}  // namespace filedge::dest
