// Reading a source again from some point on, beside its usual run and without touching that.
#pragma once

#include <string>

#include "source/queue/source.h"
#include "source/queue/start.h"

namespace filedge::queue {

// Gives the source a consumer group and folders of the replay's own. Throws ConfigError.
void turn_into_replay(QueueSource& source, const std::string& name);

// Of `earliest`, a time, an offset of partition 0, or PARTITION:OFFSET with commas between. Throws ConfigError.
Beginning parse_beginning(const std::string& text);

// A replay that is repeated goes on where it was. So this throws ConfigError if it was begun from elsewhere.
void note_beginning(const QueueSource& replay, const std::string& text);

}  // namespace filedge::queue
