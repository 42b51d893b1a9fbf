// A model as the statements of a Flink job.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "streamt/project/project.h"

namespace filedge::project::flink {

// Files get placeholders such as <runtime.kafka.sasl_password>. Only the SQL Gateway gets the values.
enum class Secrets { kPlaceholders, kValues };

struct Job {
  std::string name;
  std::map<std::string, std::string> settings;
  std::vector<std::string> definitions;  // of its tables and views
  std::string insert;

  // For Flink's SQL client.
  std::string script() const;
};

// For a model whose columns have been worked out.
Job job_for(const Project& project, const Model& model, Secrets secrets);

}  // namespace filedge::project::flink
