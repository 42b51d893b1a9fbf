#include "ingest/pipeline/yaml/registration.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "base/config/yaml.h"
#include "base/output_file.h"
#include "base/text.h"
#include "ingest/pipeline/yaml/registry.h"

namespace filedge::pipeline {
namespace {

using config::Node;

// After the last line of the list, and indented like its first. The result may be no YAML, if the list is in brackets.
std::string with_entry(const std::string& text, const std::string& path, const std::string& entry) {
  std::vector<std::string> lines = split(text.ends_with('\n') ? text.substr(0, text.size() - 1) : text, '\n');
  const Node root = config::parse_yaml(text, path);
  const auto list = std::ranges::find(root.as_map(), "pipelines", &Node::key);
  std::string& heading = lines[list->location.line - 1];
  std::string indent = "  ";
  if (list->children.empty()) {
    if (const size_t brackets = heading.find(" []"); brackets != std::string::npos) heading.erase(brackets, 3);
  } else {
    const std::string& first = lines[list->children[0].location.line - 1];
    indent = first.substr(0, first.find_first_not_of(' '));
  }
  std::vector<std::string> added = split(trim(entry), '\n');
  for (size_t i = 0; i < added.size(); ++i) added[i].insert(0, indent + (i == 0 ? "- " : "  "));
  const auto next_key = list + 1;
  lines.insert(next_key == root.children.end() ? lines.end() : lines.begin() + next_key->location.line - 1,
               added.begin(), added.end());
  return join(lines, "\n") + "\n";
}

bool lists(const std::string& text, const std::string& path, size_t count) {
  try {
    return config::parse_yaml(text, path).at("pipelines").as_list().size() == count;
  } catch (const ConfigError&) {
    return false;
  }
}

}  // namespace

Registration::Registration(const std::string& workspace, const std::string& id, const std::string& entry)
    : lock_(File::open(workspace, O_RDONLY | O_DIRECTORY)), path_(registry_path(workspace)) {
  if (::flock(lock_.descriptor(), LOCK_EX) != 0) throw FileError("lock", workspace, errno);
  const bool exists = path_exists(path_);
  const std::vector<RegistryEntry> entries = exists ? load_registry(workspace) : std::vector<RegistryEntry>();
  if (std::ranges::count(entries, id, &RegistryEntry::id) > 0) {
    throw ConfigError({path_}, "there is a pipeline " + quote(id) + " already. Name another table with --table.");
  }
  text_ = with_entry(exists ? File::open(path_).read_up_to(SIZE_MAX) : "version: 1\npipelines: []\n", path_, entry);
  if (!lists(text_, path_, entries.size() + 1)) {
    throw ConfigError(
        {path_},
        "a pipeline can be added only to a list with a dash before each. Rewrite it so, or leave out --register.");
  }
}

void Registration::write() const { write_output(path_, text_, {.any_file = true}); }

}  // namespace filedge::pipeline
