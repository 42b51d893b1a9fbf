#pragma once

#include <memory>
#include <string>

#include "source/kafka/connection.h"
#include "source/queue/consumer.h"

namespace filedge::kafka {

// Throws ConfigError if there is no such topic, and Stopped.
std::unique_ptr<queue::Consumer> join_group(const Connection& connection, const std::string& topic,
                                            const std::string& group);

// Whether exactly-once depends on this setting, so that users may not change it.
bool is_pinned_property(const std::string& name);

}  // namespace filedge::kafka
