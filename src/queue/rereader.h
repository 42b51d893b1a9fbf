// Reading parts of the topic again, outside the group.
#pragma once

#include <map>
#include <memory>

#include "kafka/consumer.h"
#include "queue/truncation.h"

namespace filedge::queue {

// Connects when it is first used. Throws Unavailable and Stopped.
class Rereader {
 public:
  explicit Rereader(kafka::Consumer& consumer) : consumer_(consumer) {}

  void begin(const std::map<int32_t, int64_t>& offsets);
  // Throws rather than return nothing for long.
  kafka::Polled next();

  std::map<int32_t, int64_t> find_truncations(const std::map<int32_t, Reach>& reaches);

 private:
  std::map<int32_t, Stamp> first_messages(std::map<int32_t, int64_t> offsets);

  kafka::Consumer& consumer_;
  std::unique_ptr<kafka::MessageSource> reader_;
};

}  // namespace filedge::queue
