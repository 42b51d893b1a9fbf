// The order of a key's changes under an envelope.
//
// In one partition the offsets decide, as they do for Kafka's own compaction. A key is in two only if partitions were
// added, or the topic was made again, and then the times decide.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "format/rows/batch.h"
#include "ingest/pipeline/reading.h"

namespace filedge::dest {

struct LogPlace {
  std::string log;  // TOPIC/PARTITION, and perhaps /ERA
  int64_t offset = 0;
  int64_t micros = 0;

  static LogPlace of(const pipeline::Reading& reading, const rows::Batch& batch, size_t row);
  // Throws Json::exception.
  static LogPlace from_json(const Json& parts);
  Json to_json() const { return {log, offset, micros}; }

  std::string topic() const { return log.substr(0, log.find('/')); }
  // No total order where clocks have gone back, so not for sorting.
  bool is_before(const LogPlace& other) const;
  bool operator==(const LogPlace&) const = default;
};

// The same in SQL, for the three sequence columns of each side.
std::string is_later_in_log(const std::vector<std::string>& left, const std::vector<std::string>& right);

// The latest truncate of each topic.
class Truncates {
 public:
  void add(const LogPlace& truncate);
  bool has_taken(const LogPlace& change) const;
  const std::map<std::string, LogPlace>& by_topic() const { return by_topic_; }
  // As `has_taken`, in SQL, for a row's sequence columns.
  std::string condition(const std::vector<std::string>& sequence) const;

 private:
  std::map<std::string, LogPlace> by_topic_;
};

}  // namespace filedge::dest
