// Merging many small NDJSON Files into few large ones, so that each line reaches the loader once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingest/audit/database.h"

namespace filedge::compact {

// The operator's answer for an interrupted batch that can be neither found nor rebuilt.
enum class Resolution { kUnsaid, kLanded, kRedo };

struct Request {
  std::string source;  // a folder or a bucket's URL, as is `output`
  std::string output;
  std::string pattern;  // a glob for the names to take; empty for the usual ones
  int64_t max_files = 1000;
  bool compress = false;
  bool delete_source = false;
  bool append_resends = false;  // take a File whole though it repeats lines
  std::string repack;           // the name of a batch to make anew without its loaded Files, in place of compacting
  Resolution resolution = Resolution::kUnsaid;
  audit::Database* audit = nullptr;  // if given, Files that a loader has taken up are left out
  std::optional<std::string> pipeline;
};

struct CompactReport {
  std::vector<std::string> batches;  // their names
  int64_t files_compacted = 0;
  int64_t records = 0;
  int64_t already_compacted = 0;
  int64_t already_loaded = 0;
  int64_t put_off = 0;  // for a later run
  int64_t deleted = 0;
  std::vector<std::string> failures;  // one for each bad File, which stays where it is
};

// `report` says how far it came, also when it throws ConfigError, Unavailable or Stopped.
void compact(const Request& request, CompactReport& report);

}  // namespace filedge::compact
