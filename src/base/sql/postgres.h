#pragma once

#include <memory>

#include "base/sql/connection.h"

struct pg_conn;
struct pg_result;

namespace filedge::sql {

// Why libpq could not use this URL or "key=value" string, in words that never repeat a password.
std::optional<std::string> postgres_address_fault(const std::string& address);

// Keeps no state in the session, so it also works behind a transaction pooler.
class Postgres : public Connection {
 public:
  Postgres(std::string address, Options options);

  int64_t run(const std::string& statement, const Row& parameters, const RowHandler& on_row) override;

  // As `run`, for more rows than fit in memory. Only inside a Transaction.
  void run_in_chunks(const std::string& statement, const Row& parameters, const RowHandler& on_row);

  // Runs COPY … FROM STDIN, sending what `next_chunk` gives until that is empty. Returns the rows stored.
  // Only inside a Transaction.
  int64_t copy_in(const std::string& statement, const std::function<std::string_view()>& next_chunk);

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  void begin() override;
  void begin_snapshot() override;
  void commit() override;
  void roll_back() noexcept override;

  pg_conn* connected();
  void run_script(const std::string& statements);
  void wait_until_readable();
  Result await_result();
  void cancel() noexcept;
  [[noreturn]] void fail(const pg_result* result);

  std::string address_;
  Options options_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  bool in_transaction_ = false;
  bool seeks_primary_ = false;  // once a server has refused to write
};

}  // namespace filedge::sql
