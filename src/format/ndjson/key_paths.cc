#include "format/ndjson/key_paths.h"

#include "format/layout.h"

namespace filedge::format {

KeyPaths::KeyPaths(const std::vector<pipeline::Column>& columns) {
  for (const pipeline::Column& column : columns) {
    std::vector<size_t>& sources = columns_.emplace_back();
    for (const std::string& source : column.position ? std::vector{column.source} : sources_of(column)) {
      for (size_t dot = source.find('.'); dot != std::string::npos; dot = source.find('.', dot + 1)) {
        const size_t parent = add(source.substr(0, dot));
        paths_[parent].has_children = true;
      }
      sources.push_back(add(source));
      paths_[sources.back()].is_source = true;
    }
  }
  // One column may list several spellings of its name.
  std::vector<size_t> owner(paths_.size(), SIZE_MAX);
  for (size_t i = 0; i < columns_.size(); ++i) {
    for (const size_t path : columns_[i]) owner[path] = i;
  }
  for (size_t path = 0; path < paths_.size(); ++path) {
    const std::string& name = paths_[path].name;
    const size_t dot = name.rfind('.');  // the part before it was added earlier
    paths_[path].is_inside_source =
        paths_[path].is_source || (dot != std::string::npos && paths_[exact_.at(name.substr(0, dot))].is_inside_source);
    const auto [entry, is_new] = loose_.emplace(loose_key(name), Match{path, true});
    entry->second.is_doubtful |= !is_new && (owner[path] == SIZE_MAX || owner[path] != owner[entry->second.path]);
  }
}

KeyPaths::KeyPaths(const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    columns_.push_back({add(key)});
    paths_[columns_.back()[0]].is_source = true;
  }
}

size_t KeyPaths::add(const std::string& name) {
  const auto [entry, is_new] = exact_.emplace(name, paths_.size());
  if (is_new) paths_.push_back({.name = name});
  return entry->second;
}

std::optional<KeyPaths::Match> KeyPaths::find(const std::string& name) const {
  if (const auto exact = exact_.find(name); exact != exact_.end()) return Match{exact->second};
  constexpr size_t kLongestLoose = 4'096;
  const auto loose = name.size() > kLongestLoose ? loose_.end() : loose_.find(loose_key(name));
  return loose == loose_.end() ? std::nullopt : std::optional(loose->second);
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

}  // namespace filedge::format
