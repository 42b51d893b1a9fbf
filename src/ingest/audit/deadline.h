// When a feed is due.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ingest/pipeline/feed.h"

namespace filedge::audit {

// The deadline that has passed with no File, if one has. Times are instants. `arrivals` are at least the last two,
// the latest first. `since` is when the feed was first expected.
std::optional<int64_t> missed_deadline(const pipeline::Expectation& expect, std::span<const int64_t> arrivals,
                                       int64_t since, int64_t now);

}  // namespace filedge::audit
