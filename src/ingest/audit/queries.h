// Questions that operators ask. None writes; all work on Python Filedge's Audit DB as it is.
#pragma once

#include <array>

#include "ingest/audit/database.h"

namespace filedge::audit {

// Nothing means every pipeline.
using PipelineFilter = std::optional<std::string>;

struct Details {
  Record record;
  std::optional<std::string> source_dir;
  std::optional<std::string> error_message;
  std::optional<std::string> run_id;
  std::string created_at;
  std::string updated_at;
  std::optional<std::string> claimed_at;
  std::optional<int64_t> quarantined_row_count;
  std::optional<int64_t> byte_count;
  std::optional<manifest::Manifest> manifest;
  std::string row_digest;
  int64_t erased_row_count = 0;
  std::string quarantine_faults;
  int64_t settled_row_count = 0;  // of the quarantined: redropped, or dismissed
  std::string redropped_as;       // these two are hashes
  std::string redrop_of;
  Checked checked;

  int64_t rows_in_quarantine() const { return quarantined_row_count.value_or(0) - settled_row_count; }
};

struct Status {
  std::array<int64_t, 4> counts{};  // by State, less the gone, the duplicates and the settled
  int64_t gone = 0;                 // never loaded, and no longer in the directory
  int64_t undone = 0;               // among the COMMITTED
  int64_t replaced = 0;             // likewise
  int64_t settled = 0;              // failures that were mended or dismissed
  int64_t terminal = 0;             // those that have failed for good
  int64_t stuck = 0;                // waiting or silent for too long, or held by a dead worker
  int64_t quarantined_rows = 0;     // less the settled
  std::vector<Details> recent_failures;
};

constexpr int64_t kStuckAfterMinutes = 30;

Status status(Database& database, const PipelineFilter& pipeline, double stuck_after_seconds);
// The same, without the failures.
Status counts(Database& database, const PipelineFilter& pipeline, double stuck_after_seconds);

// Those that have a File or a run, in order. Records that no pipeline has adopted count as "".
std::vector<std::string> pipeline_names(Database& database);

// The Files with this hash, else this name (a duplicate's counts too), else this start of a hash.
std::vector<Details> find_files(Database& database, const PipelineFilter& pipeline, const std::string& identifier);

// Without a cap, each File is judged by the one in force at its last attempt.
std::vector<Details> terminal_failures(Database& database, const PipelineFilter& pipeline,
                                       std::optional<int64_t> retry_cap);

// Oldest first.
std::vector<Event> history(Database& database, const Record& record);
// One for each record, in one query: give it a thousand at a time or so.
std::vector<std::vector<Event>> histories(Database& database, const std::vector<Record>& records);
// The files that runs have left out, the latest first, as `ignored` events. `text` is a part of the path.
std::vector<Event> ignored_files(Database& database, const PipelineFilter& pipeline, const std::string& text,
                                 int64_t limit);

// Why a file of this name was never hashed, if it was seen.
std::optional<std::string> reason_for_ignoring(Database& database, const std::string& path);

}  // namespace filedge::audit
