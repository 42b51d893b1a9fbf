#include "streamt/project/parse/reader.h"

#include <algorithm>

#include "base/text.h"

namespace filedge::project {

void Reader::read(const Node& node, const Read& action) {
  try {
    action(node);
  } catch (const ConfigError& fault) {
    diagnostics_.error(code::kParse, fault, node.location.file);
  }
}

void Reader::read(const Node& block, std::initializer_list<Key> keys) {
  read(block, [&](const Node& node) { read_keys(node, keys); });
}

void Reader::read_keys(const Node& block, std::span<const Key> keys) {
  for (const Node& child : block.as_map()) {
    if (std::ranges::find(keys, child.key, &Key::name) != keys.end()) continue;
    std::vector<std::string> names;
    for (const Key& key : keys) names.emplace_back(key.name);
    const Node alone{.kind = Node::Kind::kMap, .location = child.location, .children = {child}};
    read(alone, [&](const Node& node) { node.allow_keys(names); });
  }
  for (const Key& key : keys) {
    if (key.presence == Key::kOptional && block.find(key.name) == nullptr) continue;
    read(block, [&](const Node& node) { key.read(node.at(key.name)); });
  }
}

Read Reader::block(std::initializer_list<Key> keys) {
  return [this, table = std::vector(keys)](const Node& node) { read_keys(node, table); };
}

Read Reader::each(Read read_item) {
  return [this, read_item = std::move(read_item)](const Node& list) {
    for (const Node& item : list.as_list()) read(item, read_item);
  };
}

Read Reader::not_acted_on(std::string_view reason) {
  return [this, reason](const Node& node) {
    diagnostics_.warn(code::kNotActedOn, node.location,
                      quote(node.key) + " is not acted on: " + std::string(reason) + ".");
  };
}

Read as_text(std::string& target) {
  return [&target](const Node& node) { target = node.as_string(); };
}

Read as_name(std::string& target) {
  return [&target](const Node& node) { target = node.as_name(); };
}

Read as_names(std::vector<std::string>& target) {
  return [&target](const Node& node) {
    if (node.kind == Node::Kind::kList && node.children.empty()) return;
    for (const Node* item : node.as_one_or_more()) target.push_back(item->as_name());
  };
}

Read as_flag(bool& target) {
  return [&target](const Node& node) { target = node.as_bool(); };
}

Read as_remark() {
  return [](const Node& node) { node.as_string(); };
}

}  // namespace filedge::project
