#include "streamt/project/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "streamt/project/contract.h"
#include "streamt/project/describe.h"

namespace filedge::project {
namespace {

std::vector<std::string> origins_of(const Column& column) {
  std::vector<std::string> names;
  names.reserve(column.origins.size());
  for (const sql::Origin& origin : column.origins) names.push_back(origin.stream + "." + origin.column);
  return names;
}

std::optional<Classification> classification_at(const Source& source, const std::string& path) {
  if (const auto disclosure = disclosure_of(source, path)) return disclosure->column->classification;
  const Column* column = source.find_column(path);
  if (column == nullptr) column = source.find_column(path.substr(0, path.find('.')));
  return column == nullptr ? std::nullopt : column->classification;
}

// Mermaid reads #NN; as a character, and nothing else in a label then means anything to it.
std::string mermaid_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("\"#&<>`").find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::string Lineage::Field::label() const {
  std::vector<std::string> words{classification ? name_of(*classification) : "", protection};
  std::erase(words, "");
  return words.empty() ? "" : " (" + join(words, ", ") + ")";
}

std::string Lineage::Field::line() const {
  return name + " " + type + label() + (origins.empty() ? "" : " <- " + join(origins, ", "));
}

std::vector<std::string> Lineage::Node::column_lines(bool all) const {
  std::vector<std::string> lines;
  for (const Field& field : fields) {
    if (all) {
      lines.push_back(field.line());
    } else if (field.classification > Classification::kPublic) {
      lines.push_back(field.name + field.label());
    }
  }
  return lines;
}

Lineage::Node Lineage::node_of(const Stream& stream, std::string_view type) {
  Node node{.name = stream.name, .type = type, .topic = stream.topic, .owner = stream.owner};
  for (const Column& column : stream.columns) {
    node.fields.push_back({.name = column.name,
                           .type = stream.type_in_sql(column).to_sql(),
                           .classification = column.classification,
                           .protection = column.masked ? "masked" : "",
                           .origins = origins_of(column),
                           .description = describe(stream, column)});
  }
  return node;
}

Lineage::Node Lineage::node_of(const LandedTable& table, const Source& source) {
  Node node{.name = table.name, .type = "table", .pipeline = table.pipeline};
  for (const LandedColumn& column : table.columns) {
    const std::optional<Classification> classification = classification_at(source, column.path);
    const bool is_exposed = column.protection.empty() && classification >= Classification::kSensitive;
    node.fields.push_back({.name = column.name,
                           .type = column.type,
                           .classification = classification,
                           .protection = is_exposed ? "unprotected" : column.protection,
                           .origins = {source.name + "." + column.path},
                           .description = {{"name", column.name},
                                           {"type", column.type},
                                           {"classification", classification ? Json(name_of(*classification)) : Json()},
                                           {"protection", text_or_null(column.protection)}}});
  }
  return node;
}

Lineage::Lineage(const Project& project, const std::vector<LandedTable>& tables, LineageOptions options)
    : options_(std::move(options)) {
  std::unordered_map<std::string, size_t> positions;
  const auto add = [&](Node node) {
    node.shown = options_.focus.empty();
    positions.emplace(node.name, nodes_.size());
    nodes_.push_back(std::move(node));
  };
  const auto feed_last_from = [&](const std::string& name) {
    nodes_.back().inputs.push_back(positions.at(name));
    nodes_[positions.at(name)].readers.push_back(nodes_.size() - 1);
  };
  for (const Source& source : project.sources) add(node_of(source, "source"));
  for (const Model& model : project.models) {
    add(node_of(model, "model"));
    for (const Input& input : model.inputs) feed_last_from(input.name);
  }
  for (const LandedTable& table : tables) {
    add(node_of(table, *project.find_source(table.source)));
    feed_last_from(table.source);
  }
  if (options_.focus.empty()) return;
  if (options_.upstream) show_from(positions.at(options_.focus), &Node::inputs);
  if (options_.downstream) show_from(positions.at(options_.focus), &Node::readers);
}

void Lineage::show_from(size_t start, std::vector<size_t> Node::* links) {
  nodes_[start].shown = true;
  for (std::vector<size_t> waiting{start}; !waiting.empty();) {
    const Node& node = nodes_[waiting.back()];
    waiting.pop_back();
    for (const size_t next : node.*links) {
      if (!std::exchange(nodes_[next].shown, true)) waiting.push_back(next);
    }
  }
}

std::vector<size_t> Lineage::shown_among(const std::vector<size_t>& positions) const {
  std::vector<size_t> shown;
  std::ranges::copy_if(positions, std::back_inserter(shown), [&](size_t position) { return nodes_[position].shown; });
  return shown;
}

std::string Lineage::to_text() const {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<11}{}\n", label, printable(value));
  };
  const auto names = [&](const std::vector<size_t>& positions) {
    std::vector<std::string> result;
    for (const size_t position : shown_among(positions)) {
      result.push_back(nodes_[position].name + (nodes_[position].type == "table" ? " (table)" : ""));
    }
    return join(result, ", ");
  };
  for (const Node& node : nodes_) {
    if (!node.shown) continue;
    text += fmt::format("{}{} ({})\n", text.empty() ? "" : "\n", printable(node.name), node.type);
    add("topic", node.topic);
    add("pipeline", node.pipeline);
    add("owner", node.owner);
    add("reads", names(node.inputs));
    add("feeds", names(node.readers));
    const std::vector<std::string> lines = node.column_lines(options_.columns);
    if (!options_.columns) add("classified", join(lines, ", "));
    for (size_t i = 0; options_.columns && i < lines.size(); ++i) add(i == 0 ? "columns" : "", lines[i]);
  }
  return text;
}

std::string Lineage::to_mermaid() const {
  std::string text = "graph LR\n";
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i].shown) continue;
    const Node& node = nodes_[i];
    std::vector<std::string> lines{node.name};
    if (!node.owner.empty()) lines.push_back("owner: " + node.owner);
    std::ranges::copy(node.column_lines(options_.columns), std::back_inserter(lines));
    std::ranges::transform(lines, lines.begin(), mermaid_text);
    const std::string label = '"' + join(lines, "<br/>") + '"';
    text += fmt::format("  n{}[{}]\n", i,
                        node.type == "source"  ? "(" + label + ")"
                        : node.type == "table" ? "[" + label + "]"
                                               : label);
    for (const size_t input : shown_among(nodes_[i].inputs)) text += fmt::format("  n{} --> n{}\n", input, i);
  }
  return text;
}

Json Lineage::to_json() const {
  Json nodes = Json::array();
  Json edges = Json::array();
  for (const Node& node : nodes_) {
    if (!node.shown) continue;
    Json columns = Json::array();
    std::optional<Classification> highest;
    for (const Field& field : node.fields) {
      columns.push_back(field.description);
      columns.back()["origins"] = field.origins;
      highest = std::max(highest, field.classification);
    }
    nodes.push_back({{"name", node.id()},
                     {"type", node.type},
                     {"topic", text_or_null(node.topic)},
                     {"owner", text_or_null(node.owner)},
                     {"classification", highest ? Json(name_of(*highest)) : Json()},
                     {"columns", std::move(columns)}});
    if (node.type == "table") nodes.back().update({{"table", node.name}, {"pipeline", node.pipeline}});
    for (const size_t input : shown_among(node.inputs))
      edges.push_back({{"from", nodes_[input].id()}, {"to", node.id()}});
  }
  return {{"nodes", std::move(nodes)}, {"edges", std::move(edges)}};
}

}  // namespace filedge::project
