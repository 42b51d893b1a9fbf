#include "source/queue/truncation.h"

#include <algorithm>
#include <numeric>

namespace filedge::queue {
namespace {

// The messages that were read and are still there come before all others. This narrows down where they end.
class Search {
 public:
  explicit Search(const Reach& reach)
      : reach_(reach), low_(reach.log_start), high_(std::min(reach.next_offset, reach.log_end)) {}

  bool is_over() const { return low_ >= high_; }

  int64_t place_to_look() const {
    const int64_t last = reach_.last_message.offset;
    return last < high_ ? std::max(last, low_) : std::midpoint(low_, high_ - 1);
  }

  void learn(std::optional<MessageId> first) {
    const bool is_behind_us = first && first->offset < reach_.next_offset;
    if (is_behind_us && was_read(*first)) {
      low_ = first->offset + 1;
    } else {
      high_ = place_to_look();
      is_reused_ |= is_behind_us;
    }
  }

  std::optional<int64_t> truncation() const {
    return is_reused_ || reach_.log_end < reach_.next_offset ? std::optional(low_) : std::nullopt;
  }

 private:
  // Epochs only rise along a log, and each new leader has a higher one than any before it.
  bool was_read(const MessageId& message) const {
    const MessageId& last = reach_.last_message;
    return message == last || (message.offset < last.offset && message.epoch <= last.epoch);
  }

  Reach reach_;
  int64_t low_;
  int64_t high_;
  bool is_reused_ = false;
};

}  // namespace

std::map<int32_t, int64_t> find_truncations(const std::map<int32_t, Reach>& reaches,
                                            const FirstMessages& first_messages) {
  std::map<int32_t, Search> searches(reaches.begin(), reaches.end());
  while (true) {
    std::map<int32_t, int64_t> places;
    for (const auto& [partition, search] : searches) {
      if (!search.is_over()) places[partition] = search.place_to_look();
    }
    if (places.empty()) break;
    const std::map<int32_t, MessageId> found = first_messages(places);
    for (const auto& [partition, place] : places) {
      searches.at(partition).learn(found.contains(partition) ? std::optional(found.at(partition)) : std::nullopt);
    }
  }
  std::map<int32_t, int64_t> truncations;
  for (const auto& [partition, search] : searches) {
    if (const auto offset = search.truncation()) truncations[partition] = *offset;
  }
  return truncations;
}

}  // namespace filedge::queue
