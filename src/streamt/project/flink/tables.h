// Flink tables bound to topics.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "streamt/project/flink/job.h"

namespace filedge::project::flink {

using Options = std::vector<std::pair<std::string, std::string>>;

// How Flink reaches the brokers and the registry. For kValues these read the TLS files, and throw FileError.
Options kafka_options(const Runtime& runtime, Secrets secrets);
Options registry_options(const Runtime& runtime, Secrets secrets);

// The statements after which the name of the stream's topic is a table of these columns.
std::vector<std::string> define_input(const Project& project, const Stream& stream,
                                      const std::vector<const Column*>& columns, Secrets secrets);

// A table that writes to the model's topic in transactions.
std::string define_output(const Project& project, const Model& model, const std::string& job_name, Secrets secrets);

}  // namespace filedge::project::flink
