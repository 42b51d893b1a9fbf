// What the read-only questions about records share.
#pragma once

#include "ingest/audit/queries.h"

namespace filedge::audit {

// The records of one pipeline, or of all.
class Scope {
 public:
  Scope(Database& database, PipelineFilter pipeline) : database_(database), pipeline_(std::move(pipeline)) {}

  std::vector<sql::Row> select(const std::string& list, const std::string& condition, sql::Row parameters = {},
                               const std::string& ending = "") const;
  int64_t total(const std::string& aggregate, const std::string& condition, const sql::Row& parameters = {}) const;
  std::vector<Details> details(const std::string& condition, const sql::Row& parameters,
                               const std::string& ending = "ORDER BY id") const;

  // A select list, and the Details in the first cells of such a row.
  std::string details_columns() const;
  static Details read_details(const sql::Row& row);

  // Conditions without parameters. Each is spelled so that a partial index answers it.
  static std::string has_failed_for_good(std::optional<int64_t> retry_cap = std::nullopt);
  static constexpr const char* kIsUnsettledFailure = "state = 'FAILED' AND coalesce(passed_over, 'gone') = 'gone'";
  static constexpr const char* kHasRowsInQuarantine =
      "quarantined_row_count > 0 AND quarantined_row_count > coalesce(settled_row_count, 0) AND state = 'COMMITTED'";
  static constexpr const char* kIsNoRedrop = "filename NOT LIKE '%.redrop.ndjson'";
  static std::string has_waited_over(double seconds);
  // A snapshot whose place a later one has taken. It stays loaded, since the ledger has it so.
  std::string is_overwritten() const;
  // Held by a worker that is dead now, or has been silent for over `seconds`.
  std::string is_abandoned(double seconds) const;

 private:
  Database& database_;
  PipelineFilter pipeline_;
};

// Matches the text itself, with ESCAPE '!'.
std::string like_pattern(const std::string& text);

}  // namespace filedge::audit
