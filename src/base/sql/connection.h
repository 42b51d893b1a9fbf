// What SQLite, PostgreSQL and DuckDB have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace filedge::sql {

// A parameter or a result cell: NULL, an integer or text.
class Value {
 public:
  Value() = default;
  Value(int64_t number) : value_(number) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(const char* text) : value_(text) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
  bool is_integer() const { return std::holds_alternative<int64_t>(value_); }

  // Each converts from the other kind. NULL gives 0 or "".
  int64_t integer() const;
  std::string text() const;
  // Of a value that is text.
  const std::string& stored_text() const { return std::get<std::string>(value_); }
  std::optional<int64_t> optional_integer() const { return is_null() ? std::nullopt : std::optional(integer()); }
  std::optional<std::string> optional_text() const { return is_null() ? std::nullopt : std::optional(text()); }

 private:
  std::variant<std::monostate, int64_t, std::string> value_;
};

using Row = std::vector<Value>;

// The database refused the data: a constraint, a trigger, or a value out of range.
class Rejected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Someone else held a lock for longer than the connection waits.
class Busy : public Unavailable {
 public:
  explicit Busy(const std::string& message) : Unavailable(message, Retry::kPointless) {}
};

enum class Access {
  kRead,    // writes nothing
  kWrite,   // but does not create the database
  kCreate,  // creates a missing database file
};

struct Options {
  std::string role;  // how messages name this database, such as "Audit DB"
  Access access = Access::kCreate;
  double lock_timeout_seconds = 60;
  bool interruptible = false;  // a stop request ends a running statement with Stopped
};

// Opens on first use, and again after it was lost. For one thread at a time.
// Parameters are $1, $2 and so on. Throws Rejected, Busy or Unavailable.
class Connection {
 public:
  using RowHandler = std::function<void(const Row&)>;

  virtual ~Connection() = default;

  // Runs one statement and returns how many rows it changed. `on_row` may be empty; it must not use the connection.
  virtual int64_t run(const std::string& statement, const Row& parameters, const RowHandler& on_row) = 0;

  int64_t execute(const std::string& statement, const Row& parameters = {}) { return run(statement, parameters, {}); }
  std::vector<Row> query(const std::string& statement, const Row& parameters = {});
  // The first cell, or NULL when there is no row.
  Value query_value(const std::string& statement, const Row& parameters = {});

 protected:
  friend class Transaction;
  virtual void begin() = 0;
  virtual void begin_snapshot() { begin(); }
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;
};

// Rolls back unless committed. A commit that throws Unavailable may still have happened.
class Transaction {
 public:
  // A snapshot only reads, and sees the database as of one moment.
  enum class Kind { kWriting, kSnapshot };

  explicit Transaction(Connection& connection, Kind kind = Kind::kWriting);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Connection* open_;
};

std::string quote_name(std::string_view name);

// Appends `values` to `parameters` and returns their placeholders: "$3, $4, $5".
std::string add_parameters(Row& parameters, const Row& values);

}  // namespace filedge::sql
