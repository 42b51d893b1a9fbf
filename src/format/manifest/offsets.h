// The Kafka offsets that a manifest says its File holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace filedge::manifest {

struct OffsetRange {
  std::string topic;
  std::string topic_id;  // empty if the producer does not record it
  int64_t partition = 0;
  int64_t first = 0;
  int64_t last = 0;  // inclusive
  std::optional<int64_t> record_count;
  int64_t dead_letters = 0;

  bool operator==(const OffsetRange&) const = default;
};

// One for each input that has offsets; a compacted File has many. Another producer's end is taken as exclusive
// when end - start equals its record count. Nothing for text that is no manifest.
std::vector<OffsetRange> offset_ranges(std::string_view payload);

// The time of the File's newest Kafka message, in microseconds, if its producer recorded one.
std::optional<int64_t> newest_message_time(std::string_view payload);

}  // namespace filedge::manifest
