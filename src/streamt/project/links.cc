#include "streamt/project/links.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::project {
namespace {

// Looking for a near name reads every name, which would be slow if a large project lost a whole file.
constexpr size_t kMostSuggestions = 50;

// Who first took each name.
class Claims {
 public:
  // The earlier claim, if there is one.
  const Location* claim(const std::string& name, const Location& where) {
    const auto [first, is_new] = places_.emplace(name, where);
    return is_new ? nullptr : &first->second;
  }

 private:
  std::unordered_map<std::string, Location> places_;
};

template <typename Part>
void drop_duplicates(std::vector<Part>& parts, Claims& names, Diagnostics& diagnostics) {
  std::vector<Part> kept;
  kept.reserve(parts.size());
  for (Part& part : parts) {
    if (const Location* first = names.claim(part.name, part.location)) {
      diagnostics.error(code::kDuplicateName, part.location,
                        fmt::format("the name {} is already used at {}.", quote(part.name), first->to_string()));
    } else {
      kept.push_back(std::move(part));
    }
  }
  parts = std::move(kept);
}

void check_physical_names(const Project& project, Diagnostics& diagnostics) {
  Claims topics;
  Claims subjects;
  for (const Source& source : project.sources) {
    topics.claim(source.topic, source.location);
    if (source.ownership == Ownership::kExternal) continue;
    if (const Location* first = subjects.claim(source.subject(), source.location)) {
      diagnostics.error(code::kNameCollision, source.location,
                        fmt::format("the subject {} is already managed by the source at {}.", quote(source.subject()),
                                    first->to_string()));
    }
  }
  for (const Model& model : project.models) {
    const Location* first = model.topic.empty() ? nullptr : topics.claim(model.topic, model.location);
    if (first == nullptr) continue;
    diagnostics.error(code::kNameCollision, model.location,
                      fmt::format("the model {} would write to {}, the topic declared at {}. Set another topic.name.",
                                  quote(model.name), quote(model.topic), first->to_string()));
  }
}

std::string suggestion_for(const std::string& name, const Project& project, const Diagnostics& diagnostics) {
  return diagnostics.errors.size() < kMostSuggestions ? did_you_mean(name, project.stream_names()) : "";
}

void check_input(const Project& project, const Input& input, Diagnostics& diagnostics) {
  const bool names_source = project.find_source(input.name) != nullptr;
  const bool names_model = project.find_model(input.name) != nullptr;
  if (input.is_source ? names_source : names_model) return;
  const std::string hint = names_source  ? " It is a source: use source()."
                           : names_model ? " It is a model: use ref()."
                                         : suggestion_for(input.name, project, diagnostics);
  diagnostics.error(input.is_source ? code::kSourceNotFound : code::kModelNotFound, input.location,
                    fmt::format("there is no {} {}.{}", input.is_source ? "source" : "model", quote(input.name), hint));
}

void check_cluster(const Runtime& runtime, const Model& model, Diagnostics& diagnostics) {
  if (runtime.flink_clusters.empty() || runtime.find_flink_cluster(model.flink_cluster) != nullptr) return;
  std::vector<std::string> names;
  names.reserve(runtime.flink_clusters.size());
  for (const auto& entry : runtime.flink_clusters) names.push_back(entry.first);
  diagnostics.error(code::kUnknownCluster, model.location,
                    fmt::format("set the 'flink_cluster' of {}{} to one of: {}.", quote(model.name),
                                model.flink_cluster.empty() ? ", or runtime.flink.default," : "", join(names, ", ")));
}

// A depth-first search with a stack of its own, since a chain of models may be thousands long.
std::vector<size_t> starting_order(const Project& project, Diagnostics& diagnostics) {
  enum class Mark { kNew, kOnPath, kDone };
  struct Step {
    size_t model;
    size_t next_input = 0;
  };
  std::vector<Mark> marks(project.models.size());
  std::vector<size_t> order;
  std::vector<Step> path;

  const auto visit = [&](size_t model, const Location& where) {
    if (marks[model] == Mark::kNew) {
      marks[model] = Mark::kOnPath;
      path.push_back({model});
    } else if (marks[model] == Mark::kOnPath) {
      std::string circle;
      for (auto step = std::ranges::find(path, model, &Step::model); step != path.end(); ++step) {
        circle += project.models[step->model].name + " -> ";
      }
      diagnostics.error(code::kCycle, where,
                        "these models read each other: " + circle + project.models[model].name + ".");
    }
  };
  for (size_t start = 0; start < project.models.size(); ++start) {
    for (visit(start, {}); !path.empty();) {
      Step& step = path.back();
      const std::vector<Input>& inputs = project.models[step.model].inputs;
      if (step.next_input == inputs.size()) {
        marks[step.model] = Mark::kDone;
        order.push_back(step.model);
        path.pop_back();
      } else if (const Input& input = inputs[step.next_input++]; project.model_positions.contains(input.name)) {
        visit(project.model_positions.at(input.name), input.location);
      }
    }
  }
  return order;
}

}  // namespace

void link(Project& project, Diagnostics& diagnostics) {
  Claims stream_names;
  Claims test_names;
  drop_duplicates(project.sources, stream_names, diagnostics);
  drop_duplicates(project.models, stream_names, diagnostics);
  drop_duplicates(project.tests, test_names, diagnostics);
  project.index();

  check_physical_names(project, diagnostics);
  for (const Model& model : project.models) {
    for (const Input& input : model.inputs) check_input(project, input, diagnostics);
    if (model.is_deployed()) check_cluster(project.environment.runtime, model, diagnostics);
  }
  for (const DataTest& test : project.tests) {
    if (test.stream.empty() || project.find_stream(test.stream) != nullptr) continue;
    diagnostics.error(code::kTestModelNotFound, test.location,
                      "there is no model or source " + quote(test.stream) + " to test." +
                          suggestion_for(test.stream, project, diagnostics));
  }

  std::vector<Model> ordered;
  ordered.reserve(project.models.size());
  for (const size_t position : starting_order(project, diagnostics))
    ordered.push_back(std::move(project.models[position]));
  project.models = std::move(ordered);
  project.index();
}

}  // namespace filedge::project
