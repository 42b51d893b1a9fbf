#include "streamt/project/nested_columns.h"

#include <algorithm>

namespace filedge::project {
namespace {

using Kind = sql::Type::Kind;

void add_paths(const std::string& path, const sql::Type& type, std::map<std::string, sql::Type>& found) {
  found.emplace(path, type);
  if (type.kind != Kind::kRow && !type.parts.empty()) add_paths(path + "[]", type.parts.back(), found);
  for (size_t i = 0; i < type.part_names.size(); ++i) add_paths(path + "." + type.part_names[i], type.parts[i], found);
}

}  // namespace

std::map<std::string, sql::Type> types_by_path(const std::vector<Column>& columns) {
  std::map<std::string, sql::Type> found;
  for (const Column& column : columns) {
    if (column.type) add_paths(column.name, *column.type, found);
  }
  return found;
}

bool lies_inside(std::string_view inner, std::string_view outer) {
  return inner.size() > outer.size() && inner.starts_with(outer) &&
         (inner[outer.size()] == '.' || inner[outer.size()] == '[');
}

void spread_classifications(std::vector<Column>& columns, const std::vector<Column>& typed) {
  std::map<std::string, sql::Type> records = types_by_path(typed);
  std::erase_if(records, [](const auto& each) { return each.second.part_names.empty(); });
  std::vector<Column> others;
  for (const Column& column : columns) {
    for (const auto& [path, type] : records) {
      if (!column.is_sensitive() || (column.name != path && !lies_inside(column.name, path))) continue;
      for (const auto& [other, other_type] : records) {
        if (other == path || other_type != type) continue;
        others.push_back({.name = other + column.name.substr(path.size()),
                          .classification = column.classification,
                          .implied = true,
                          .location = column.location});
      }
    }
  }
  for (Column& other : others) {
    const auto listed = std::ranges::find(columns, other.name, &Column::name);
    if (listed == columns.end()) {
      columns.push_back(std::move(other));
    } else if (!listed->classification) {
      listed->classification = other.classification;
    }
  }
}

}  // namespace filedge::project
