#include "streamt/project/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/sha256.h"
#include "base/text.h"
#include "streamt/project/flink/job.h"
#include "streamt/project/source_schema.h"

namespace filedge::project {
namespace {

std::string settings_text(const TopicSettings& topic) {
  std::string text = fmt::format("partitions={}\nreplication_factor={}\n", topic.partitions.value_or(1),
                                 topic.replication_factor.value_or(1));
  for (const auto& [key, value] : topic.config) text += key + "=" + value + "\n";
  return text;
}

void add_schemas(const Project& project, std::vector<Artifact>& artifacts) {
  // Several sources may describe one topic. The one that may change its schema speaks for it, or else the first.
  std::unordered_set<std::string> subjects;
  for (const bool external : {false, true}) {
    for (const Source& source : project.sources) {
      if ((source.ownership == Ownership::kExternal) != external) continue;
      std::optional<schema::Schema> schema = own_schema(source);
      if (!schema || !subjects.insert(source.subject()).second) continue;
      artifacts.push_back({ResourceKind::kSchema, &source, nullptr, source.subject(), std::move(schema->text)});
    }
  }
}

// Why Flink could not read the input, or nothing.
std::string obstacle_to(const Project& project, const Model& model, const Input& input) {
  const Source* source = project.find_source(input.name);
  if (source == nullptr) return "";
  if (source->format() == Format::kProtobuf) {
    return "Apache Flink has no reader for Protobuf from a schema registry, the format of " + quote(input.name) + ".";
  }
  const auto shares_topic = [&](const Input& other) {
    return &other < &input && project.find_stream(other.name)->topic == source->topic;
  };
  if (std::ranges::any_of(model.inputs, shares_topic))
    return "it reads two sources of the topic " + quote(source->topic) + ".";
  return "";
}

bool can_run(const Project& project, const Model& model, Diagnostics& diagnostics) {
  for (const Input& input : model.inputs) {
    const std::string obstacle = obstacle_to(project, model, input);
    if (obstacle.empty()) continue;
    if (model.ownership != Ownership::kExternal) {
      diagnostics.error(
          code::kFormatUnreadable, input.location,
          fmt::format("{} cannot become a job: {} If it runs elsewhere, set its ownership.mode to external.",
                      quote(model.name), obstacle));
    }
    return false;
  }
  return true;
}

}  // namespace

const std::vector<std::string>& resource_kind_names() {
  static const std::vector<std::string> names{"schema", "topic", "flink_job"};
  return names;
}

const std::string& name_of(ResourceKind kind) { return resource_kind_names()[static_cast<size_t>(kind)]; }

std::string Artifact::checksum() const { return "sha256:" + sha256_hex(physical_name + "\n" + text); }

std::vector<Artifact> compile(const Project& project, Diagnostics& diagnostics) {
  std::vector<Artifact> artifacts;
  add_schemas(project, artifacts);
  for (const Model& model : project.models) {
    if (!model.is_deployed()) continue;
    artifacts.push_back({ResourceKind::kTopic, nullptr, &model, model.topic, settings_text(model.topic_settings)});
  }
  for (const Model& model : project.models) {
    if (!model.is_deployed() || !can_run(project, model, diagnostics)) continue;
    const flink::Job job = flink::job_for(project, model, flink::Secrets::kPlaceholders);
    artifacts.push_back({ResourceKind::kJob, nullptr, &model, job.name, job.script()});
  }
  return artifacts;
}

}  // namespace filedge::project
