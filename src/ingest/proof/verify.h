// Reconciles every link from the source to the table. docs/verify.md says what each check can and cannot show.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/audit/coverage.h"
#include "ingest/audit/seal.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::proof {

struct Finding {
  std::string kind;      // scripts match on these; docs/verify.md lists them
  std::string filename;  // empty if no File is known to be at fault
  std::string hash;
  std::string problem;
  std::string remedy;
};

struct AllowedGap {
  std::string topic;
  int64_t partition = 0;
  audit::Offsets offsets;

  // TOPIC:PARTITION:FIRST-LAST
  std::string to_string() const;
  // Throws ConfigError.
  static AllowedGap parse(const std::string& text);
};

struct VerifyOptions {
  std::string directory;  // empty: no file is read
  std::vector<audit::Seal> expected_seals;
  std::vector<AllowedGap> allowed_gaps;
  bool allows_reused_names = false;
};

struct Verification {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // worth knowing, but no fault

  int64_t loaded_files = 0;
  int64_t waiting_files = 0;
  int64_t failed_files = 0;
  int64_t settled_files = 0;  // they failed, and were mended or dismissed
  int64_t undone_files = 0;
  int64_t replaced_files = 0;
  int64_t table_rows = 0;
  int64_t quarantined_rows = 0;
  int64_t manifests_checked = 0;
  int64_t files_hashed = 0;
  std::vector<audit::PartitionCoverage> partitions;
  std::optional<int64_t> age_seconds;  // of the newest data, under a contract
  std::optional<audit::Seal> seal;
};

// Writes nothing, and may run beside workers. Throws ConfigError or Unavailable if it cannot tell.
Verification verify(const pipeline::Pipeline& pipeline, audit::Database& database, const VerifyOptions& options);

}  // namespace filedge::proof
