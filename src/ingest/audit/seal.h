// A digest of a pipeline's history so far. Kept elsewhere, it later proves that those events are unchanged.
#pragma once

#include <optional>
#include <string>

#include "ingest/audit/database.h"

namespace filedge::audit {

struct Seal {
  int64_t last_event_id = 0;
  int64_t event_count = 0;
  std::string digest;

  // v1:LAST_EVENT_ID:EVENT_COUNT:DIGEST
  std::string to_string() const;
  // Throws ConfigError.
  static Seal parse(const std::string& text);
};

// The highest event id below which no event can still appear. Nothing if that cannot be known: on a standby
// server, or while a writer stalls.
std::optional<int64_t> last_settled_event(Database& database);

// Over the pipeline's events up to that id.
Seal seal(Database& database, const std::string& pipeline, int64_t last_event_id);

}  // namespace filedge::audit
