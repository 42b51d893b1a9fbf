#include "streamt/deploy/plan_file.h"

#include "base/sha256.h"
#include "base/text.h"

namespace filedge::deploy {
namespace {

using project::Refusal;
namespace code = project::code;

constexpr int kPlanVersion = 1;

// A plan reviewed for one set of servers is not one for another.
std::string servers_checksum(const project::Runtime& runtime) {
  std::vector<std::string> addresses{runtime.kafka ? runtime.kafka->bootstrap_servers : "",
                                     runtime.registry ? runtime.registry->url : "", runtime.default_flink_cluster};
  for (const auto& [name, cluster] : runtime.flink_clusters) {
    addresses.insert(addresses.end(), {name, cluster.rest_url, cluster.sql_gateway_url});
  }
  return "sha256:" + sha256_hex(join(addresses, "\n"));
}

PlanOptions options_in(const Json& saved, const std::string& path) {
  try {
    const Json& options = saved.at("options");
    if (saved.at("plan_version") == kPlanVersion) {
      return {.offline = options.at("offline"),
              .force = options.at("force"),
              .target = options.at("target"),
              .tag = options.at("tag"),
              .restarts = options.at("restarts")};
    }
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): refused below
  }
  throw Refusal(code::kPlanInvalid, "this is not a plan of this streamt. Make one with `streamt plan --out`.", {path});
}

// Compares keys whatever their order, so that a tool may reformat the file.
bool is_same(const Json& saved, const Json& current, const char* key) {
  return saved.contains(key) && nlohmann::json(saved[key]) == nlohmann::json(current[key]);
}

}  // namespace

Json describe(const Deployment& deployment, const Change& change) {
  const project::Artifact& artifact = *change.artifact;
  return {{"resource_id", deployment.state.key_of(artifact)},
          {"kind", name_of(artifact.kind)},
          {"name", artifact.stream().name},
          {"physical_name", artifact.physical_name},
          {"action", name_of(change.action)},
          {"detail", change.detail},
          {"live", change.seen},
          {"artifact_checksum", artifact.checksum()}};
}

Json describe(const Deployment& deployment, const Plan& plan) {
  Json changes = Json::array();
  Json blockers = Json::array();
  Json requirements = Json::array();
  for (const Change& change : plan.changes) {
    changes.push_back(describe(deployment, change));
    if (change.stops_apply()) (change.action == Action::kBlocked ? blockers : requirements).push_back(changes.back());
  }
  const PlanOptions& options = plan.options;
  return {{"plan_version", kPlanVersion},
          {"project", deployment.project.name},
          {"environment", deployment.project.environment.name},
          {"servers", servers_checksum(deployment.project.environment.runtime)},
          {"state_serial", deployment.state.serial()},
          {"options",
           {{"offline", options.offline},
            {"force", options.force},
            {"target", options.target},
            {"tag", options.tag},
            {"restarts", options.restarts}}},
          {"creates", plan.count(Action::kCreate)},
          {"updates", plan.count(Action::kUpdate)},
          {"has_changes", plan.count(Action::kCreate) + plan.count(Action::kUpdate) > 0},
          {"is_apply_blocked", plan.is_blocked()},
          {"safety_blockers", std::move(blockers)},
          {"ownership_requirements", std::move(requirements)},
          {"changes", std::move(changes)}};
}

Plan renew_saved_plan(const Deployment& deployment, const std::string& path, project::Diagnostics& diagnostics) {
  if (!path_exists(path)) throw Refusal(code::kPlanInvalid, "there is no plan " + quote(path) + ".");
  const Json saved = Json::parse(File::open(path).read_up_to(SIZE_MAX), nullptr, /*allow_exceptions=*/false);
  const PlanOptions options = options_in(saved, path);
  if (options.offline)
    throw Refusal(code::kPlanInvalid, "an offline plan cannot be applied. Plan without --offline.", {path});

  Plan plan = make_plan(deployment, options, diagnostics);
  const Json current = describe(deployment, plan);
  for (const auto& [key, difference] : {std::pair{"project", "is for another project"},
                                        {"environment", "is for another environment"},
                                        {"servers", "is for other servers"},
                                        {"state_serial", "is older than the last apply or adopt"},
                                        {"changes", "no longer matches the project or the live resources"}}) {
    if (is_same(saved, current, key)) continue;
    throw Refusal(code::kPlanStale, std::string("the plan ") + difference + ". Plan again.", {path});
  }
  return plan;
}

}  // namespace filedge::deploy
