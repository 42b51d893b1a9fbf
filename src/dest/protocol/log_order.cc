#include "dest/protocol/log_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "base/topic_name.h"

namespace filedge::dest {

LogPlace LogPlace::of(const pipeline::Reading& reading, const rows::Batch& batch, size_t row) {
  const auto column = [&](size_t part) -> const rows::ColumnView& { return batch.columns[reading.sequence[part]]; };
  return {std::string(column(0).string(row)), column(1).integer(row), column(2).integer(row)};
}

LogPlace LogPlace::from_json(const Json& parts) {
  LogPlace place{parts.at(0), parts.at(1), parts.at(2)};
  // It goes into statements.
  if (!std::ranges::all_of(split(place.log, '/'), is_topic_name)) place.log.clear();
  return place;
}

bool LogPlace::is_before(const LogPlace& other) const {
  return log == other.log ? offset < other.offset : std::tie(micros, log) < std::tie(other.micros, other.log);
}

std::string is_later_in_log(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  return fmt::format("CASE WHEN {0} = {3} THEN {1} > {4} WHEN {2} = {5} THEN {0} > {3} ELSE {2} > {5} END", left[0],
                     left[1], left[2], right[0], right[1], right[2]);
}

void Truncates::add(const LogPlace& truncate) {
  LogPlace& latest = by_topic_.try_emplace(truncate.topic(), truncate).first->second;
  if (latest.is_before(truncate)) latest = truncate;
}

bool Truncates::has_taken(const LogPlace& change) const {
  const auto truncate = by_topic_.find(change.topic());
  return truncate != by_topic_.end() && change.is_before(truncate->second);
}

std::string Truncates::condition(const std::vector<std::string>& sequence) const {
  std::vector<std::string> tests = {"FALSE"};
  for (const auto& [topic, at] : by_topic_) {
    const std::vector<std::string> truncate = {"'" + at.log + "'", std::to_string(at.offset),
                                               std::to_string(at.micros)};
    tests.push_back(fmt::format("(SUBSTR({}, 1, {}) = '{}/' AND {})", sequence[0], topic.size() + 1, topic,
                                is_later_in_log(truncate, sequence)));
  }
  return "(" + join(tests, " OR ") + ")";
}

}  // namespace filedge::dest
