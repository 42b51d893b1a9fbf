// A streamt project: stream_project.yml, with the folders beside it.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "streamt/project/data_tests.h"
#include "streamt/project/diagnostics.h"
#include "streamt/project/exposure.h"
#include "streamt/project/model.h"
#include "streamt/project/rules.h"
#include "streamt/project/runtime.h"
#include "streamt/project/source.h"

namespace filedge::project {

struct Project {
  std::string folder;  // empty for the current one
  std::string name;
  std::string version;
  std::string description;
  Environment environment;
  Rules rules;
  std::vector<Source> sources;
  std::vector<Model> models;  // each after those that it reads
  std::vector<DataTest> tests;
  std::vector<Exposure> exposures;

  const Source* find_source(const std::string& stream_name) const;
  const Model* find_model(const std::string& stream_name) const;
  const Stream* find_stream(const std::string& stream_name) const;
  // For a name that the user typed. Throws Refusal.
  const Stream& require_stream(const std::string& stream_name) const;
  std::vector<std::string> stream_names() const;
  // These streams, and all that they read, directly or not.
  std::unordered_set<std::string> with_upstream(std::unordered_set<std::string> names) const;

  // Positions by name. Call after changing `sources` or `models`.
  void index();
  std::unordered_map<std::string, size_t> source_positions;
  std::unordered_map<std::string, size_t> model_positions;
};

struct LoadOptions {
  std::string folder;
  std::optional<std::string> environment;  // else STREAMT_ENV
  std::string extra_sources;               // YAML, read as if it were one more file in sources/
  bool reads_flink = true;                 // else its variables need not be set
};

// Reads the project and checks its names, references and schemas, without a connection to anything.
// With errors in `diagnostics` the result is partial. Throws Refusal when there is no project to read.
Project load_project(const LoadOptions& options, Diagnostics& diagnostics);

// The names of the files in environments/.
std::vector<std::string> environment_names(const std::string& folder);

// Column faults stop a compilation, but do not make a project invalid.
enum class ColumnFaults { kWarn, kRefuse };

// Gives each model its columns, with their origins and the classifications that they inherit.
void work_out_columns(Project& project, ColumnFaults faults, Diagnostics& diagnostics);

// Call after work_out_columns().
void check_rules(const Project& project, Diagnostics& diagnostics);

}  // namespace filedge::project
