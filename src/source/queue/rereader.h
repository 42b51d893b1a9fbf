// Reading parts of the topic again, outside the group.
#pragma once

#include <map>
#include <memory>

#include "source/queue/consumer.h"
#include "source/queue/truncation.h"

namespace filedge::queue {

// Connects when it is first used. Throws Unavailable and Stopped.
class Rereader {
 public:
  explicit Rereader(Consumer& consumer) : consumer_(consumer) {}

  void begin(const std::map<int32_t, int64_t>& offsets);
  // Throws rather than return nothing for long.
  Polled next();

  std::map<int32_t, int64_t> find_truncations(const std::map<int32_t, Reach>& reaches);

 private:
  std::map<int32_t, MessageId> first_messages(std::map<int32_t, int64_t> offsets);

  Consumer& consumer_;
  std::unique_ptr<MessageSource> reader_;
};

}  // namespace filedge::queue
