#pragma once

#include "source/kafka/connection.h"
#include "streamt/project/runtime.h"

namespace filedge::kafka {

// How to reach the cluster of a streamt project. Throws ConfigError.
Connection connection_to(const project::KafkaRuntime& cluster);

}  // namespace filedge::kafka
