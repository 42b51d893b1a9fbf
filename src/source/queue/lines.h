// Messages as lines of a File, or of a dead-letter file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "format/schema/decoder.h"
#include "source/queue/consumer.h"
#include "source/queue/source.h"

namespace filedge::queue {

// A message always gives the same line.
class LineWriter {
 public:
  // `registry` may be null for the format "json".
  LineWriter(const QueueSource& source, const std::string& format, schema::Registry* registry);

  // The value's own members, then its origin. On BadMessage, Unavailable or Stopped, `out` is as it was.
  void append_record(const Message& message, std::string& out);
  void append_tombstone(const Message& message, std::string& out);
  void append_dead_letter(const Message& message, const std::string& problem, std::string& out);

 private:
  void append_origin(const Message& message, std::string& out);

  std::unique_ptr<schema::Decoder> decoder_;
  bool uses_registry_;
  std::string topic_members_;
  // Neighbouring messages mostly share their millisecond.
  std::optional<int64_t> last_timestamp_;
  std::string last_timestamp_text_ = "null";
};

}  // namespace filedge::queue
