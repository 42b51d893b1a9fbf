// Kafka Connect's and Debezium's names for numbers that are dates and times.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace filedge::schema {

// What an integer counts.
struct Clock {
  enum class Kind { kDate, kTime, kTimestamp, kLocalTimestamp };
  Kind kind = Kind::kDate;
  int64_t ticks_per_second = 1;
};

// Null for any other name.
const Clock* connect_clock(std::string_view name);

// As an ISO 8601 string. Returns false, and writes nothing, for a value that it cannot spell.
[[nodiscard]] bool append_reading(std::string& out, const Clock& clock, int64_t value);

}  // namespace filedge::schema
