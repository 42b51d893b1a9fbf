
#include "base/sha256.h"
#include "base/text.h"
#include "streamt/project/compile.h"
#include "streamt/project/describe.h"
#include "streamt/project/json_document.h"
#include "streamt/project/source_schema.h"

namespace filedge::project {
namespace {

constexpr int kManifestVersion = 1;
constexpr size_t kLongestStem = 240;

// Distinct names give distinct files, all directly in their folder.
std::string file_stem(const std::string& name) {
  std::string stem;
  for (const char c : name) {
    const bool is_plain = c != '/' && c != '%' && static_cast<unsigned char>(c) >= ' ';
    stem += is_plain ? std::string(1, c) : "%" + to_hex(std::string(1, c));
  }
  return stem.size() <= kLongestStem ? stem : stem.substr(0, kLongestStem / 2) + "%" + sha256_hex(name);
}

Json describe_stream(const Stream& stream) {
  Json json = Json::object();
  json["name"] = stream.name;
  json["topic"] = text_or_null(stream.topic);
  json["description"] = text_or_null(stream.description);
  json["owner"] = text_or_null(stream.owner);
  json["ownership"]["mode"] = name_of(stream.ownership);
  json["tags"] = stream.tags;
  json["region"] = text_or_null(stream.region);
  Json& columns = json["columns"] = Json::array();
  for (const Column& column : stream.columns) columns.push_back(describe(stream, column));
  return json;
}

Json describe_source(const Source& source) {
  Json json = describe_stream(source);
  json["format"] = name_of(source.format());
  json["schema"] = nullptr;
  if (source.schema) {
    json["schema"]["subject"] = source.subject();
    json["schema"]["version"] = source.schema->version ? Json(*source.schema->version) : Json("latest");
    json["schema"]["is_reference"] = source.is_reference();
  }
  json["freshness"] = nullptr;
  if (source.freshness) {
    json["freshness"]["max_lag_seconds"] = json_or_null(source.freshness->max_lag_seconds);
    json["freshness"]["warn_after_seconds"] = json_or_null(source.freshness->warn_after_seconds);
  }
  return json;
}

Json describe_artifact(const Project& project, const Artifact& artifact) {
  Json json = Json::object();
  if (artifact.kind == ResourceKind::kSchema) {
    const Format format = artifact.source->format();
    json["subject"] = artifact.physical_name;
    json["schema"] = format == Format::kProtobuf ? Json(artifact.text) : parse_schema_json(artifact.text);
    json["schema_type"] = schema::schema_type_of(registry_format(format));
    json["compatibility"] = nullptr;  // the registry's own setting decides
  } else if (artifact.kind == ResourceKind::kTopic) {
    json["name"] = artifact.physical_name;
    json["partitions"] = artifact.model->topic_settings.partitions.value_or(1);
    json["replication_factor"] = artifact.model->topic_settings.replication_factor.value_or(1);
    json["config"] = artifact.model->topic_settings.config;
  } else {
    json["name"] = artifact.model->name;
    json["job_name"] = artifact.physical_name;
    json["cluster"] = text_or_null(artifact.model->flink_cluster);
    json["sql"] = artifact.text;
  }
  Json& ownership = json["ownership"];
  ownership["mode"] = name_of(artifact.stream().ownership);
  ownership["project"] = project.name;
  ownership["type"] = artifact.source != nullptr ? "source" : "model";
  ownership["name"] = artifact.stream().name;
  return json;
}

// The manifest without its artifacts.
Json describe_project(const Project& project) {
  Json sources = Json::array();
  Json models = Json::array();
  Json tests = Json::array();
  Json edges = Json::array();
  for (const Source& source : project.sources) sources.push_back(describe_source(source));
  for (const Model& model : project.models) {
    models.push_back(describe_stream(model));
    for (const Input& input : model.inputs) edges.push_back({{"from", input.name}, {"to", model.name}});
  }
  for (const DataTest& test : project.tests) {
    tests.push_back({{"name", test.name}, {"model", test.stream}, {"type", name_of(test.type)}});
  }
  Json manifest{{"manifest_version", kManifestVersion},
                {"version", text_or_null(project.version)},
                {"project", project.name},
                {"environment", project.environment.name},
                {"compiled_at", nullptr},
                {"sources", nullptr},
                {"models", nullptr},
                {"tests", nullptr},
                {"exposures", Json::array()},
                {"dag", {{"nodes", project.stream_names()}}},
                {"artifacts", {{"schemas", Json::array()}, {"topics", Json::array()}, {"flink_jobs", Json::array()}}}};
  manifest["sources"] = std::move(sources);
  manifest["models"] = std::move(models);
  manifest["tests"] = std::move(tests);
  manifest["dag"]["edges"] = std::move(edges);
  return manifest;
}

}  // namespace

Json describe(const Stream& stream, const Column& column) {
  Json json = Json::object();
  json["name"] = column.name;
  json["type"] = stream.type_in_sql(column).to_sql();
  json["classification"] = column.classification ? Json(name_of(*column.classification)) : Json();
  if (column.required) json["required"] = true;
  if (column.masked) json["masked"] = true;
  if (!column.description.empty()) json["description"] = column.description;
  return json;
}

std::vector<GeneratedFile> generated_files(const Project& project, const std::vector<Artifact>& artifacts) {
  std::vector<GeneratedFile> files;
  Json manifest = describe_project(project);
  for (const Artifact& artifact : artifacts) {
    const bool is_job = artifact.kind == ResourceKind::kJob;
    const std::string group = name_of(artifact.kind) + "s";
    const std::string stem =
        is_job ? "flink/" + file_stem(artifact.model->name) : group + "/" + file_stem(artifact.physical_name);
    Json json = describe_artifact(project, artifact);
    files.push_back({stem + ".json", dump_json(json, 2) + "\n"});
    if (is_job) files.push_back({stem + ".sql", artifact.text});
    manifest["artifacts"][group].push_back(std::move(json));
  }
  files.push_back({"manifest.json", dump_json(manifest, 2) + "\n"});
  return files;
}

}  // namespace filedge::project
