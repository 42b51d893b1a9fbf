// Reads a whole project.
#include <fmt/format.h>

#include "base/config/yaml.h"
#include "base/file.h"
#include "base/text.h"
#include "streamt/project/links.h"
#include "streamt/project/parse/parse.h"
#include "streamt/project/source_schema.h"

namespace filedge::project {
namespace {

constexpr std::string_view kApiVersion = "streamt.dev/v1alpha1";

class Loader {
 public:
  Loader(const LoadOptions& options, Diagnostics& diagnostics) : options_(options), reader_(diagnostics) {}

  Project load() {
    project_.folder = options_.folder;
    const std::string path = root_file();
    const std::optional<Node> root = try_load_yaml(path, reader_.diagnostics());
    if (!root) {
      reader_.diagnostics().stop_on_errors();
      throw Refusal(code::kParse, "the file is empty. It needs at least 'project', with a 'name'.", {path});
    }
    reader_.read(*root, [&](const Node& node) { read_root(node); });
    read_folder({"sources", sources()});
    read_folder({"models", models()});
    read_folder({"tests", tests()});
    read_folder({"exposures", exposures()});
    if (!options_.extra_sources.empty()) {
      reader_.read(config::parse_yaml(options_.extra_sources, ""), {{"sources", sources()}});
    }
    return std::move(project_);
  }

 private:
  std::string root_file() const {
    const std::string& folder = options_.folder;
    if (const auto path = find_root_file(folder)) return *path;
    throw Refusal(code::kParse, "there is no stream_project.yml in " +
                                    (folder.empty() ? "this folder" : quote(folder)) +
                                    ". Name the project with --project-dir, or start one with `streamt init`.");
  }

  template <typename Part, typename Parse>
  Read list_of(std::vector<Part>& parts, Parse parse) {
    return reader_.each([&parts, parse](const Node& node) {
      Part part = parse(node);
      if (!part.name.empty()) parts.push_back(std::move(part));
    });
  }

  Read sources() {
    return list_of(project_.sources, [this](const Node& node) { return parse_source(reader_, node); });
  }
  Read models() {
    return list_of(project_.models, [this](const Node& node) { return parse_model(reader_, node, topic_defaults_); });
  }
  Read tests() {
    return list_of(project_.tests, [this](const Node& node) { return parse_data_test(reader_, node); });
  }
  Read exposures() {
    return list_of(project_.exposures, [this](const Node& node) { return parse_exposure(reader_, node); });
  }

  void read_root(const Node& root) {
    project_.environment = load_environment(reader_, options_, root.find("runtime"));
    if (root.find("apiVersion") == nullptr) {
      reader_.diagnostics().warn(code::kNoApiVersion, {root.location.file},
                                 fmt::format("add the line 'apiVersion: {}'.", kApiVersion));
    }
    reader_.read(root, {{"apiVersion", [](const Node& node) { node.as_one_of({std::string(kApiVersion)}); }},
                        {"project",
                         reader_.block({{"name", as_stream_name(project_.name), Key::kRequired},
                                        {"version", as_text(project_.version)},
                                        {"description", as_text(project_.description)}}),
                         Key::kRequired},
                        {"runtime", [](const Node& /*read above*/) {}},
                        {"deployment_state", as_deployment_state(project_.environment.safety)},
                        {"defaults", [&](const Node& node) { topic_defaults_ = parse_defaults(reader_, node); }},
                        {"rules", [&](const Node& node) { project_.rules = parse_rules(reader_, node); }},
                        {"sources", sources()},
                        {"models", models()},
                        {"tests", tests()},
                        {"exposures", exposures()},
                        {"udfs", reader_.not_acted_on("register functions in the Flink cluster's catalog")},
                        {"connections", reader_.not_acted_on("Kafka Connect sinks are not deployed")},
                        {"lifecycle", reader_.not_acted_on("nothing is ever deleted")}});
  }

  void read_folder(const Key& key) {
    for (const std::string& path : yaml_files_in(join_path(options_.folder, key.name))) {
      if (const auto node = try_load_yaml(path, reader_.diagnostics())) reader_.read(*node, {key});
    }
  }

  const LoadOptions& options_;
  Reader reader_;
  Project project_;
  TopicSettings topic_defaults_;
};

}  // namespace

Project load_project(const LoadOptions& options, Diagnostics& diagnostics) {
  Project project = Loader(options, diagnostics).load();
  for (Source& source : project.sources) settle_schema(source, diagnostics);
  link(project, diagnostics);
  return project;
}

}  // namespace filedge::project
