#include "format/schema/connect_types.h"

#include <map>

#include "format/schema/json_text.h"

namespace filedge::schema {

const Clock* connect_clock(std::string_view name) {
  using enum Clock::Kind;
  // A timestamp without a zone is counted as if it were in UTC.
  static const std::map<std::string_view, Clock> clocks = {
      {"io.debezium.time.Date", {kDate}},
      {"io.debezium.time.Time", {kTime, 1'000}},
      {"io.debezium.time.MicroTime", {kTime, 1'000'000}},
      {"io.debezium.time.NanoTime", {kTime, 1'000'000'000}},
      {"io.debezium.time.Timestamp", {kTimestamp, 1'000}},
      {"io.debezium.time.MicroTimestamp", {kTimestamp, 1'000'000}},
      {"io.debezium.time.NanoTimestamp", {kTimestamp, 1'000'000'000}},
      {"org.apache.kafka.connect.data.Date", {kDate}},
      {"org.apache.kafka.connect.data.Time", {kTime, 1'000}},
      {"org.apache.kafka.connect.data.Timestamp", {kTimestamp, 1'000}}};
  const auto found = clocks.find(name);
  return found == clocks.end() ? nullptr : &found->second;
}

bool append_reading(std::string& out, const Clock& clock, int64_t value) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000;
  if (clock.kind == Clock::Kind::kDate) return append_date(out, value);
  int64_t seconds = value / clock.ticks_per_second;
  int64_t nanos = value % clock.ticks_per_second * (kNanosPerSecond / clock.ticks_per_second);
  if (nanos < 0) {
    nanos += kNanosPerSecond;
    --seconds;
  }
  if (clock.kind == Clock::Kind::kTime) return append_time(out, seconds, nanos);
  return append_timestamp(out, seconds, nanos, clock.kind == Clock::Kind::kTimestamp);
}

}  // namespace filedge::schema
