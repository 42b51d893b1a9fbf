#pragma once

#include "source/queue/source.h"

namespace filedge::kafka {

// A `kafka` entry of the Sources Config. Throws ConfigError.
queue::QueueSource parse_kafka_source(const config::Node& entry, queue::Secrets secrets);

}  // namespace filedge::kafka
