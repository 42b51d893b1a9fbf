#pragma once

#include <string>

#include "streamt/deploy/services.h"
#include "streamt/project/source.h"

namespace filedge::deploy {

// Which of a Protobuf file's messages a source's topic has: the declared one, the file's only one, the one that its
// newest messages are of, or else the only one that no other holds. Throws project::Refusal if that leaves a doubt.
// Without `services`, the topic is not read.
std::string message_type_of(const project::Source& source, const schema::Schema& schema,
                            const std::vector<schema::Dependency>& dependencies, Services* services);

}  // namespace filedge::deploy
