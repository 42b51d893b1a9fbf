#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "streamt/deploy/apply.h"

namespace filedge::deploy {
namespace {

using project::Artifact;
using project::Refusal;
using project::ResourceKind;
namespace code = project::code;

const Artifact& find_artifact(const Deployment& deployment, const Adoption& adoption) {
  std::vector<std::string> names;
  for (const Artifact& artifact : deployment.artifacts) {
    if (artifact.kind != adoption.kind) continue;
    if (artifact.stream().name == adoption.name) return artifact;
    names.push_back(artifact.stream().name);
  }
  const char* holder = adoption.kind == ResourceKind::kSchema ? "source with a schema of its own" : "model";
  throw Refusal(code::kAdoptionInvalid, fmt::format("there is no {} named {}.{}", holder, quote(adoption.name),
                                                    did_you_mean(adoption.name, names)));
}

bool exists(const Deployment& deployment, const Artifact& artifact) {
  Services& services = deployment.services;
  const std::string& name = artifact.physical_name;
  if (artifact.kind == ResourceKind::kSchema) return services.registry().version_of(name).has_value();
  if (artifact.kind == ResourceKind::kTopic) return services.admin().topics().contains(name);
  const auto* cluster = deployment.project.environment.runtime.find_flink_cluster(artifact.model->flink_cluster);
  return cluster != nullptr && std::ranges::any_of(services.flink(*cluster).jobs(), [&](const LiveJob& job) {
           return job.name == name && !job.has_ended();
         });
}

void check_confirmations(const Deployment& deployment, const Adoption& adoption, const Artifact& artifact) {
  const std::string& environment = deployment.project.environment.name;
  const bool names_resource = adoption.confirmed_resource == artifact.physical_name ||
                              adoption.confirmed_resource == deployment.state.key_of(artifact);
  if (names_resource && adoption.confirmed_environment == environment) return;
  throw Refusal(
      code::kAdoptionUnconfirmed,
      fmt::format("adopting lets later applies change this {}. Confirm it with --confirm-resource {} --confirm-env {}",
                  name_of(artifact.kind), shell_word(artifact.physical_name), shell_word(environment)));
}

void check_conflicts(const State& state, const Artifact& artifact) {
  const auto refuse = [&](const std::string& key, const std::string& physical_name) {
    throw Refusal(
        code::kAdoptionConflict,
        fmt::format("{} is recorded here for {}. If that is out of date, remove the entry.", quote(physical_name), key),
        {state.path()});
  };
  if (const std::string rival = state.rival_of(artifact); !rival.empty()) refuse(rival, artifact.physical_name);
  const Record* entry = state.entry(artifact);
  if (entry != nullptr && entry->physical_name != artifact.physical_name)
    refuse(state.key_of(artifact), entry->physical_name);
}

}  // namespace

const Artifact& adopt(const Deployment& deployment, const Adoption& adoption) {
  const Artifact& artifact = find_artifact(deployment, adoption);
  if (artifact.stream().ownership != project::Ownership::kAdopted) {
    throw Refusal(code::kAdoptionInvalid, "set the ownership.mode of " + quote(adoption.name) + " to adopted first.",
                  artifact.stream().location);
  }
  if (!exists(deployment, artifact)) {
    throw Refusal(code::kAdoptionNotFound, fmt::format("there is no live {} {} to adopt.", name_of(artifact.kind),
                                                       quote(artifact.physical_name)));
  }
  check_confirmations(deployment, adoption, artifact);
  check_conflicts(deployment.state, artifact);
  // Adopting again must not pass a changed declaration off as the one that is deployed.
  const Record* record = deployment.state.record(artifact);
  deployment.state.confirm(artifact, record != nullptr ? record->checksum : artifact.checksum());
  return artifact;
}

}  // namespace filedge::deploy
