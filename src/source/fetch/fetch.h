// One run of the Reference Fetcher.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "source/fetch/source.h"

namespace filedge::fetch {

struct Promoted {
  std::string path;
  int64_t record_count = 0;
  std::optional<std::string> from;
  std::optional<std::string> to;
};

struct FetchReport {
  std::string run_id;
  std::optional<std::string> cursor;
  std::vector<Promoted> files;  // that of an interrupted run comes first
};

using OnProgress = std::function<void(int64_t requests, int64_t records)>;

// For a dry run: changes nothing, and does not look into a bucket. Throws ConfigError for a state that stops a run.
std::optional<std::string> cursor_to_go_on_from(const ApiSource& source);

// Lands what is new as one File. `report` says how far it came, also when it throws ConfigError, Unavailable or
// Stopped.
void fetch(const ApiSource& source, FetchReport& report, const OnProgress& on_progress);

}  // namespace filedge::fetch
