// Which streams feed which, and which tables, with their owners and classifications.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "streamt/project/landed_table.h"
#include "streamt/project/project.h"

namespace filedge::project {

struct LineageOptions {
  std::string focus;  // a source or a model; empty for the whole project
  bool upstream = true;
  bool downstream = true;
  bool columns = false;  // where each column comes from
};

class Lineage {
 public:
  // `project` must have its columns worked out, and the source of each table.
  Lineage(const Project& project, const std::vector<LandedTable>& tables, LineageOptions options);

  std::string to_text() const;
  std::string to_mermaid() const;
  Json to_json() const;

 private:
  struct Field {
    std::string name;
    std::string type;
    std::optional<Classification> classification;
    std::string protection;  // such as "masked"
    std::vector<std::string> origins;
    Json description;

    // " (sensitive, masked)", or nothing.
    std::string label() const;
    std::string line() const;
  };

  struct Node {
    std::string name;
    std::string_view type;
    std::string topic;
    std::string owner;
    std::string pipeline;  // of a table
    std::vector<Field> fields;
    std::vector<size_t> inputs;
    std::vector<size_t> readers;
    bool shown = false;

    // Unique: a table may have the name of its source, or of another table.
    std::string id() const { return pipeline.empty() ? name : pipeline + "#" + name; }
    // Every column, or only those that are more than public.
    std::vector<std::string> column_lines(bool all) const;
  };

  static Node node_of(const Stream& stream, std::string_view type);
  static Node node_of(const LandedTable& table, const Source& source);
  void show_from(size_t start, std::vector<size_t> Node::* links);
  std::vector<size_t> shown_among(const std::vector<size_t>& positions) const;

  LineageOptions options_;
  std::vector<Node> nodes_;  // each after its inputs
};

}  // namespace filedge::project
