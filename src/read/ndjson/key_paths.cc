#include "read/ndjson/key_paths.h"

#include <fmt/format.h>

#include "base/text.h"

namespace filedge::read {

KeyPaths::KeyPaths(const std::vector<std::string>& sources, bool nested) {
  paths_.reserve(sources.size());
  for (const std::string& source : sources) {
    for (size_t dot = source.find('.'); nested && dot != std::string::npos; dot = source.find('.', dot + 1)) {
      const size_t parent = add(source.substr(0, dot));
      paths_[parent].has_children = true;
    }
    paths_[path_of_column_.emplace_back(add(source))].is_source = true;
  }
  other_case_.resize(paths_.size());
}

size_t KeyPaths::add(const std::string& name) {
  const auto [entry, is_new] = exact_.emplace(name, paths_.size());
  if (is_new) {
    lower_case_.emplace(ascii_lower(name), paths_.size());
    paths_.push_back({.name = name});
  }
  return entry->second;
}

std::optional<size_t> KeyPaths::find(const std::string& name) const {
  const auto found = exact_.find(name);
  return found == exact_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> KeyPaths::find_in_any_case(const std::string& name) const {
  const auto found = lower_case_.find(ascii_lower(name));
  return found == lower_case_.end() ? std::nullopt : std::optional(found->second);
}

void KeyPaths::note_other_case(size_t path, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  // The least of them, so that the warning does not depend on which thread came first.
  if (other_case_[path].empty() || name < other_case_[path]) other_case_[path] = name;
}

void KeyPaths::note_undeclared(const std::string& key) {
  constexpr size_t kMost = 1'000;
  if (key.size() > kMost) return;
  const std::scoped_lock lock(mutex_);
  if (undeclared_.insert(key).second && undeclared_.size() > kMost) undeclared_.erase(std::prev(undeclared_.end()));
}

std::vector<std::string> KeyPaths::undeclared() const {
  const std::scoped_lock lock(mutex_);
  return {undeclared_.begin(), undeclared_.end()};
}

std::vector<std::string> KeyPaths::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> warnings;
  for (size_t path = 0; path < paths_.size(); ++path) {
    if (other_case_[path].empty()) continue;
    warnings.push_back(fmt::format("records lack the key {} but have {}. Keys match exactly, so it is NULL there.",
                                   quote(paths_[path].name), quote(other_case_[path])));
  }
  return warnings;
}

}  // namespace filedge::read
