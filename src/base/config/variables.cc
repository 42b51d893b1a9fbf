#include "base/config/variables.h"

#include <algorithm>
#include <utility>

#include "base/config/yaml.h"
#include "base/secret.h"
#include "base/text.h"

namespace filedge::config {
namespace {

constexpr size_t kNone = std::string::npos;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != kNone; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

bool is_name(std::string_view text) {
  return !text.empty() && ascii_lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == kNone;
}

// Of what stands between ${ and }.
std::string value_of(std::string_view inside, Node& scalar) {
  const size_t mark = inside.find(":-");
  const std::string name(inside.substr(0, mark));
  if (!is_name(name)) throw ConfigError(scalar.location, "write a variable as ${NAME}, and the text ${ as $${.");
  if (const auto value = environment_variable(name)) {
    scalar.children.push_back({.key = "${" + name + "}", .text = *value});
    return *value;
  }
  if (mark != kNone) return std::string(inside.substr(mark + 2));
  throw ConfigError(scalar.location, "the environment variable " + quote(name) +
                                         " is not set. Set it, or write $${ if you mean the text ${.");
}

// The first child is the value as written, and each further one a variable.
void expand(Node& node) {
  if (node.kind != Node::Kind::kScalar) {
    std::ranges::for_each(node.children, expand);
    return;
  }
  if (!node.children.empty() || node.text.find("${") == kNone) return;
  const std::string written = std::exchange(node.text, "");
  node.children.push_back({.key = written});
  for (std::string_view rest = written; !rest.empty();) {
    if (rest.starts_with("$${")) {
      node.text += "${";
      rest.remove_prefix(3);
    } else if (rest.starts_with("${")) {
      const size_t end = rest.find('}');
      node.text += value_of(end == kNone ? "" : rest.substr(2, end - 2), node);
      rest.remove_prefix(end + 1);
    } else {
      node.text += rest[0];
      rest.remove_prefix(1);
    }
  }
}

}  // namespace

Node with_variables(Node node) {
  expand(node);
  return node;
}

Node load_with_variables(const std::string& path) { return with_variables(load_yaml(path)); }

std::string escape_variables(std::string_view text) {
  std::string escaped(text);
  replace_all(escaped, "${", "$${");
  return escaped;
}

const std::string& as_written(const Node& scalar) {
  return scalar.kind == Node::Kind::kScalar && !scalar.children.empty() ? scalar.children[0].key : scalar.text;
}

std::string hide_variables(const Node& node, std::string text) {
  constexpr size_t kShortestSecret = 4;
  if (node.kind != Node::Kind::kScalar) {
    for (const Node& child : node.children) text = hide_variables(child, std::move(text));
    return text;
  }
  // As a message has it: escaped, and perhaps cut.
  if (node.children.size() > 1) replace_all(text, quote(node.text), quote(as_written(node)));
  for (const Node& variable : node.children) {
    if (variable.text.size() >= kShortestSecret) replace_all(text, variable.text, variable.key);
  }
  return text;
}

}  // namespace filedge::config
