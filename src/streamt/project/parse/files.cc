// Finding and opening a project's files.
#include <algorithm>
#include <filesystem>

#include "base/config/yaml.h"
#include "base/file.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {

std::optional<std::string> find_root_file(const std::string& folder) {
  for (const char* name : {"stream_project.yml", "stream_project.yaml"}) {
    if (path_exists(join_path(folder, name))) return join_path(folder, name);
  }
  return std::nullopt;
}

std::vector<std::string> yaml_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  if (!path_exists(folder + "/")) return paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && (name.ends_with(".yml") || name.ends_with(".yaml"))) {
      paths.push_back(join_path(folder, name));
    }
  }
  if (error) throw FileError("list", folder, error.value());
  std::ranges::sort(paths);
  return paths;
}

std::optional<Node> try_load_yaml(const std::string& path, Diagnostics& diagnostics) {
  try {
    Node node = config::load_yaml(path);
    if (node.kind != Node::Kind::kNull) return node;
  } catch (const ConfigError& fault) {
    diagnostics.error(code::kParse, fault, path);
  }
  return std::nullopt;
}

}  // namespace filedge::project
