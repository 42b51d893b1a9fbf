// The settings that a `kafka` entry takes from the streamt source that it names.
#pragma once

#include "source/kafka/connection.h"
#include "source/queue/source.h"

namespace filedge::kafka {

// Sets the topic, the connection, the format, the registry and `contract`. Returns where the topic is declared.
// Throws ConfigError, also if the entry sets one of these itself.
Location take_from_contract(const config::Node& entry, queue::Secrets secrets, queue::QueueSource& source,
                            Connection& connection);

}  // namespace filedge::kafka
