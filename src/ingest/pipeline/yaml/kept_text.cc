// The text of a pipeline that is kept with the record of what it loaded.
#include "base/config/variables.h"
#include "base/config/yaml.h"
#include "base/config/yaml_text.h"
#include "base/secret.h"
#include "base/text.h"
#include "ingest/pipeline/yaml/parse_internal.h"
#include "ingest/pipeline/yaml/pipeline_yaml.h"

namespace filedge::pipeline {
namespace {

using config::Node;

std::string on_one_line(const Node& node, bool may_hold_passwords) {
  if (node.kind == Node::Kind::kNull) return "null";
  if (node.kind == Node::Kind::kScalar) {
    const std::string text = may_hold_passwords ? redact_url(config::as_written(node)) : config::as_written(node);
    const std::string plain = config::yaml_text(text);
    // Quotes tell the text "1" from the number.
    if (node.quoted) return plain.starts_with('"') ? plain : '"' + plain + '"';
    const bool is_word = text.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.+-") ==
                         std::string::npos;
    return is_word && !text.empty() && text != "-" ? text : plain;
  }
  const bool is_map = node.kind == Node::Kind::kMap;
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const Node& child : node.children)
    parts.push_back((is_map ? config::yaml_text(child.key) + ": " : "") + on_one_line(child, may_hold_passwords));
  return (is_map ? "{" : "[") + join(parts, ", ") + (is_map ? "}" : "]");
}

// The other keys may name variables that are no longer set.
Node part_about_reading(const std::string& text) {
  Node root = config::parse_yaml(text, "the config that it was loaded with");
  std::erase_if(root.children, [](const Node& node) {
    return node.key == "connector" || node.key == "contract" || node.key == "quarantine" || node.key == "dest_table" ||
           node.key == "name" || node.key == "notify" || node.key == "archive" || node.key == "expect" ||
           node.key == "checks" || node.key == "extra_columns";
  });
  return root;
}

}  // namespace

std::string kept_text(const Node& root) {
  std::string text;
  for (const Node& node : root.children) {
    text += config::yaml_text(node.key) + ":";
    if (node.key == "notify") {
      text += " {url: '***'}";  // any part of a hook's URL may be its password
    } else if (node.key != "columns") {
      text += " " + on_one_line(node, node.key == "connector");
    } else {
      for (const Node& column : node.children) text += "\n  - " + on_one_line(column, false);
    }
    text += "\n";
  }
  return text;
}

bool reads_by_variables(const std::string& text) {
  return on_one_line(part_about_reading(text), false).find("${") != std::string::npos;
}

Reading parse_kept_text(const std::string& text) {
  const Node root = config::with_variables(part_about_reading(text));
  Reading reading = parse_reading(root);
  if (const Node* cdc = root.find("cdc")) parse_cdc(*cdc, reading);
  // A row without a key was a bad row.
  for (const auto& [name, mode] : {std::pair("upsert", WriteMode::kUpsert), {"replace", WriteMode::kReplace}}) {
    if (!root.find(name)) continue;
    Pipeline pipeline{.reading = std::move(reading), .write_mode = mode};
    parse_overwriting(root.at(name), pipeline);
    return std::move(pipeline.reading);
  }
  return reading;
}

}  // namespace filedge::pipeline
