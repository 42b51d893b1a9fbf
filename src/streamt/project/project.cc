#include "streamt/project/project.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace filedge::project {

const Source* Project::find_source(const std::string& stream_name) const {
  const auto found = source_positions.find(stream_name);
  return found == source_positions.end() ? nullptr : &sources[found->second];
}

const Model* Project::find_model(const std::string& stream_name) const {
  const auto found = model_positions.find(stream_name);
  return found == model_positions.end() ? nullptr : &models[found->second];
}

const Stream* Project::find_stream(const std::string& stream_name) const {
  if (const Source* source = find_source(stream_name)) return source;
  return find_model(stream_name);
}

std::vector<std::string> Project::stream_names() const {
  std::vector<std::string> names;
  names.reserve(sources.size() + models.size());
  for (const Source& source : sources) names.push_back(source.name);
  for (const Model& model : models) names.push_back(model.name);
  return names;
}

const Stream& Project::require_stream(const std::string& stream_name) const {
  if (const Stream* stream = find_stream(stream_name)) return *stream;
  throw Refusal(code::kModelNotFound,
                "there is no model or source " + quote(stream_name) + "." + did_you_mean(stream_name, stream_names()));
}

std::unordered_set<std::string> Project::with_upstream(std::unordered_set<std::string> names) const {
  for (const Model& model : std::views::reverse(models)) {
    if (!names.contains(model.name)) continue;
    for (const Input& input : model.inputs) names.insert(input.name);
  }
  return names;
}

void Project::index() {
  source_positions.clear();
  model_positions.clear();
  for (size_t i = 0; i < sources.size(); ++i) source_positions.emplace(sources[i].name, i);
  for (size_t i = 0; i < models.size(); ++i) model_positions.emplace(models[i].name, i);
}

// Only a block scalar keeps its line breaks, and it starts on the line after its key.
Location Model::location_in_sql(size_t offset) const {
  if (sql.find('\n') == std::string::npos) return sql_location;
  const auto lines_before = std::ranges::count(std::string_view(sql).substr(0, std::min(offset, sql.size() - 1)), '\n');
  return {sql_location.file, sql_location.line + 1 + static_cast<int>(lines_before)};
}

}  // namespace filedge::project
