// A Micro-batch: one range of one partition, on its way to being a File.
#pragma once

#include <optional>
#include <string>

#include "source/landing/staging.h"
#include "source/queue/checkpoint.h"
#include "source/queue/lines.h"

namespace filedge::queue {

struct Counts {
  int64_t messages = 0;
  int64_t records = 0;  // lines written, kept tombstones included
  int64_t tombstones = 0;
  int64_t dead_letters = 0;

  Counts& operator+=(const Counts& other);
};

struct Batch {
  Cut cut;
  Counts counts;
  std::optional<landing::Parcel> parcel;  // none when its File has landed already
};

// What batches are made with.
struct BatchContext {
  const QueueSource& source;
  const landing::Staging& staging;
  LineWriter& lines;
  Encoding encoding;
  bool dead_letter_poison;
  std::string topic_id;
  std::string run_id;
  std::optional<int64_t> schema_version;  // of the contract
};

// "TOPIC.PARTITION.", which starts the name of each of that partition's files, staged or landed.
std::string name_prefix(const std::string& topic, int32_t partition);
landing::FileName file_name(const std::string& topic, int32_t partition, const Cut& cut, bool gzip);

// What the sidecar of one of our Files says.
Counts counts_in(const std::string& sidecar);
std::string topic_id_in(const std::string& sidecar);
int64_t truncations_in(const std::string& sidecar);

class BatchWriter {
 public:
  BatchWriter(const BatchContext& context, int32_t partition, int64_t truncations, int64_t start);

  // Throws BadMessage for poison, unless that is to be a dead letter. The batch is then as it was, as it is after
  // Stopped.
  void add(const Message& message);

  int64_t messages() const { return counts_.messages; }
  uint64_t bytes() const { return data_.size() + dead_letters_.size(); }

  // Call once.
  Batch finish(int64_t end);

 private:
  void add_value(const Message& message);
  std::string describe(const Cut& cut, const std::string& name, const std::string& dead_letter_hash) const;

  const BatchContext& context_;
  int32_t partition_;
  int64_t truncations_;
  int64_t start_;
  int64_t started_at_;
  Counts counts_;
  std::optional<int64_t> newest_timestamp_ms_;
  landing::FileWriter data_;
  landing::FileWriter dead_letters_;
};

}  // namespace filedge::queue
