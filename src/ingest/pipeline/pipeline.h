// pipeline.yaml, checked. docs/pipeline-yaml.md describes each key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "ingest/pipeline/connector.h"
#include "ingest/pipeline/feed.h"
#include "ingest/pipeline/quarantine.h"
#include "ingest/pipeline/reading.h"

namespace filedge::pipeline {

// Columns that Filedge adds to a table.
constexpr const char* kHashColumn = "_source_file_hash";
constexpr const char* kIngestedAtColumn = "_ingested_at";
constexpr const char* kRowIdColumn = "_id";

enum class WriteMode { kAppend, kTruncate, kCdc };
enum class ManifestPolicy { kDisabled, kOptional, kRequired };
// What becomes of a File that repeats rows of an earlier one.
enum class Resend { kRefuse, kReplace, kAppend };

// What the streamt source that a pipeline names says of its data.
struct ContractTerms {
  std::string source;
  std::optional<std::string> owner;
  // How old the newest data may be.
  std::optional<int64_t> warn_after_seconds;
  std::optional<int64_t> max_lag_seconds;
};

struct Pipeline {
  std::string file;  // the path it was loaded from
  std::string name;  // `name:`, else dest_table
  std::string text;  // its keys as YAML, less comments, passwords and the values of variables
  Reading reading;
  std::optional<std::string> file_pattern;
  ManifestPolicy source_manifest = ManifestPolicy::kOptional;

  std::optional<ContractTerms> contract;
  std::optional<Quarantine> quarantine;  // set only when it is enabled
  Checks checks;
  std::optional<Expectation> expect;
  std::optional<KeyReference> notify_url;  // a reference, or the URL itself
  std::optional<Archive> archive;

  Connector connector;
  std::string dest_table;
  WriteMode write_mode = WriteMode::kAppend;
  Resend resend = Resend::kRefuse;
  bool allow_empty = false;
  bool row_id = false;
  bool hash_index = false;
  std::optional<int64_t> batch_size;

  int64_t retry_cap = 3;
  double stale_timeout_minutes = 30;
  double lock_timeout_seconds = 60;
  double outage_timeout_seconds = 15;
};

}  // namespace filedge::pipeline
