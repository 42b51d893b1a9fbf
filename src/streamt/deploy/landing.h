// The two files that take a source's topic into a table. They name the contract, and copy none of its settings.
#pragma once

#include <string>
#include <vector>

#include "streamt/deploy/landing_columns.h"
#include "streamt/project/contract.h"

namespace filedge::deploy {

struct LandingOptions {
  std::string name;            // of the table and of the data's folder, and part of the consumer group's
  std::string project_folder;  // from the folder of the two files
  std::optional<std::string> environment;
  std::string connector = "sqlite";
  LandingKeys keys;
  ShapeRequest shape;

  // Where the Files and a local database go, from the folder that the programs run in.
  std::string data_folder() const { return "data/" + name; }
  std::string watched_directory() const { return data_folder() + "/landing"; }
};

struct Landing {
  pipeline::Envelope envelope = pipeline::Envelope::kNone;
  std::vector<pipeline::Column> columns;
  std::string sources_yaml;
  std::string pipeline_yaml;
};

// Only reads the registry and the topic. Throws project::Refusal.
Landing plan_landing(const project::Contract& contract, const project::Runtime& runtime, const LandingOptions& options,
                     project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
