// Messages as lines of a File, or of a dead-letter file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "kafka/consumer.h"
#include "queue/source.h"
#include "schema/decoder.h"

namespace filedge::queue {

// A message always gives the same line.
class LineWriter {
 public:
  // `registry` may be null for the format "json".
  LineWriter(const KafkaSource& source, const std::string& format, schema::Registry* registry);

  // The value's own members, then "_kafka". On BadMessage, Unavailable or Stopped, `out` is as it was.
  void append_record(const kafka::Message& message, std::string& out);
  void append_tombstone(const kafka::Message& message, std::string& out);
  void append_dead_letter(const kafka::Message& message, const std::string& problem, std::string& out);

 private:
  void append_origin(const kafka::Message& message, std::string& out);

  std::unique_ptr<schema::Decoder> decoder_;
  bool uses_registry_;
  std::string topic_members_;
  // Neighbouring messages mostly share their millisecond.
  std::optional<int64_t> last_timestamp_;
  std::string last_timestamp_text_ = "null";
};

}  // namespace filedge::queue
