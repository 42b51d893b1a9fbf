// Reads a few messages of a topic without a consumer group, so that it cannot commit an offset.
#pragma once

#include <deque>

#include "source/kafka/client.h"

namespace filedge::kafka {

struct SampledMessage {
  int32_t partition = 0;
  int64_t offset = 0;
  std::optional<int64_t> timestamp_ms;
  std::optional<std::string> value;  // absent for a tombstone
  std::optional<std::string> schema_id_header;
  std::optional<std::string> key;
};

// Sees committed messages only. Throws Unavailable and Stopped.
class Sampler {
 public:
  enum class End { kOldest, kNewest };
  // By partition, each in the order of its offsets.
  using Messages = std::map<int32_t, std::deque<SampledMessage>>;

  // `schema_id_header` names the header to keep.
  Sampler(const Connection& connection, std::string schema_id_header);

  // Up to `count` messages from one end of every partition. Nothing if there is no such topic.
  std::optional<Messages> read(const std::string& topic, End end, size_t count);

  struct Extent {
    Offsets starts;
    Offsets ends;
  };
  // Nothing if there is no such topic.
  std::optional<Extent> extent_of(const std::string& topic);

 private:
  // From each offset of `from` up to that of `to`; keeps the first or the last `count`.
  void read_ranges(const std::string& topic, const Offsets& from, const Offsets& to, End end, size_t count,
                   Messages& into);
  SampledMessage copy_of(const rd_kafka_message_t& message) const;

  Client client_;
  std::string schema_id_header_;
};

}  // namespace filedge::kafka
