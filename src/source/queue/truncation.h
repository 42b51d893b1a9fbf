// Finding out whether a broker has lost the end of a partition since it was read, as after an unclean election or a
// restore. New messages then take the offsets of the lost ones, and a reader that goes on as before passes over them.
#pragma once

#include <functional>
#include <map>

#include "source/queue/checkpoint.h"

namespace filedge::queue {

// How far a partition was read, and what the broker has of it now.
struct Reach {
  MessageId last_message;
  int64_t next_offset = 0;  // above `last_message`; no offset in between held a message
  int64_t log_start = 0;
  int64_t log_end = 0;
};

// By partition, the first message at or after the given offset. A partition that has none is left out.
using FirstMessages = std::function<std::map<int32_t, MessageId>(const std::map<int32_t, int64_t>&)>;

// For each partition that has lost something: the offset after the last message that was read and is still there.
// Looks once where the last message is still in its place, and otherwise bisects.
std::map<int32_t, int64_t> find_truncations(const std::map<int32_t, Reach>& reaches,
                                            const FirstMessages& first_messages);

}  // namespace filedge::queue
