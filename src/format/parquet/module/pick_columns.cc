#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "format/layout.h"
#include "format/parquet/module/shape.h"

namespace filedge::format {
namespace {

// Finds a source by the File's own names, or else by loose ones.
class PathFinder {
 public:
  explicit PathFinder(const std::vector<pipeline::Column>& declared) {
    for (const pipeline::Column& column : declared) {
      for (const std::string& source : sources_of(column)) sources_.insert(source);
    }
  }

  Pick find(const Shape& root, const std::string& source, const pipeline::Column& column) {
    if (Pick exact = find_path(root, "", source, false); exact.shape || loose_key(source).empty()) return exact;
    Pick pick = find_path(root, "", source, true);
    if (pick.shape == nullptr || pick.map_key) return pick;
    const std::string& taker = taken_by_.emplace(pick.shape, column.source).first->second;
    if (taker == column.source) return pick;
    throw DataError(
        {.problem = fmt::format("the File's {} could be this column or {}", quote(pick.shape->name), quote(taker)),
         .remedy = "Make source: spell the name exactly as the File does",
         .column = column.source});
  }

 private:
  // A name that one column declares exactly is not there for another to match loosely.
  const Shape* find_field(const Shape& parent, const std::string& prefix, std::string_view name, bool loosely) {
    std::vector<std::string>& loose_names = loose_names_[&parent];
    for (size_t i = loose_names.size(); loosely && i < parent.children.size(); ++i) {
      const std::string& own = parent.children[i].name;
      loose_names.push_back(sources_.contains(prefix + own) ? "" : loose_key(own));
    }
    const std::string loose = loosely ? loose_key(name) : "";
    const Shape* found = nullptr;
    for (size_t i = 0; i < parent.children.size(); ++i) {
      if (parent.children[i].name != name && (loose.empty() || loose_names[i] != loose)) continue;
      if (found != nullptr) {
        throw DataError({.problem = "the File has this column twice",
                         .remedy = loosely ? "Make source: spell one of them exactly" : "Have the producer rename one",
                         .column = std::string(name)});
      }
      found = &parent.children[i];
    }
    return found;
  }

  // A name with dots in it comes before the path that it spells.
  Pick find_path(const Shape& parent, const std::string& prefix, std::string_view path, bool loosely) {
    if (parent.kind == Shape::Kind::kMap) return {&parent, std::string(path)};
    if (parent.kind != Shape::Kind::kStruct) return {};
    if (parent.is_variant) return {&parent};
    if (const Shape* field = find_field(parent, prefix, path, loosely)) return {field};
    for (size_t dot = path.rfind('.'); dot != std::string_view::npos && dot > 0; dot = path.rfind('.', dot - 1)) {
      const Shape* field = find_field(parent, prefix, path.substr(0, dot), loosely);
      if (field == nullptr) continue;
      if (Pick pick = find_path(*field, prefix + field->name + ".", path.substr(dot + 1), loosely); pick.shape)
        return pick;
    }
    return {};
  }

  std::unordered_set<std::string> sources_;
  std::unordered_map<const Shape*, std::vector<std::string>> loose_names_;  // of each one's children
  std::unordered_map<const Shape*, std::string> taken_by_;
};

void list_paths(const Shape& parent, const std::string& prefix, std::vector<std::string>& paths) {
  constexpr size_t kLongestPath = 256;
  for (const Shape& field : parent.children) {
    const std::string path = paths.emplace_back(prefix + field.name);
    if (field.kind == Shape::Kind::kStruct && path.size() < kLongestPath) list_paths(field, path + ".", paths);
  }
}

bool is_readable(const Shape& shape) {
  return !shape.is_variant && shape.first_leaf < shape.end_leaf && std::ranges::all_of(shape.children, is_readable);
}

void report_missing(const Shape& root, const TableRequest& request, Picks& picks) {
  const std::vector<pipeline::Column>& declared = request.reading.columns;
  std::vector<std::string> paths;
  const bool has_none = std::ranges::none_of(picks.columns, &Pick::shape);
  for (size_t i = 0; i < declared.size(); ++i) {
    if (picks.columns[i].shape != nullptr || (request.is_in_folder(i) && !has_none)) continue;
    if (paths.empty()) list_paths(root, "", paths);
    const std::string hint = did_you_mean(declared[i].source, paths);
    if (declared[i].required || has_none) {
      throw DataError({.problem = has_none ? "the File lacks this and every other declared column"
                                           : "the File lacks this required column",
                       .remedy = (hint.empty() ? "" : hint.substr(1) + " ") +
                                 (has_none ? "Correct source:" : "Correct source:, or set required: false"),
                       .column = declared[i].source});
    }
    picks.warnings.push_back(fmt::format("the File lacks the optional column {}, so it is NULL in every row.{}",
                                         quote(declared[i].source), hint));
  }
}

// The fields that no source reads, also inside a struct that a source reaches into, or tries to.
void list_undeclared(const Shape& parent, const std::string& prefix, const std::unordered_set<const Shape*>& used,
                     const std::unordered_set<std::string>& parents, std::vector<std::string>& paths) {
  for (const Shape& field : parent.children) {
    if (used.contains(&field)) continue;
    const std::string path = prefix + field.name;
    if (field.kind == Shape::Kind::kStruct && parents.contains(loose_key(path))) {
      list_undeclared(field, path + ".", used, parents, paths);
    } else {
      paths.push_back(path);
    }
  }
}

void pick_declared(const Shape& root, const TableRequest& request, Picks& picks) {
  const std::vector<pipeline::Column>& declared = request.reading.columns;
  std::unordered_set<const Shape*> used;
  std::unordered_set<std::string> parents;
  PathFinder finder(declared);
  for (const pipeline::Column& column : declared) {
    Pick& chosen = picks.columns.emplace_back();
    picks.names.push_back(column.source);
    for (const std::string& source : sources_of(column)) {
      const Pick pick = finder.find(root, source, column);
      if (chosen.shape == nullptr) chosen = pick;
      used.insert(pick.shape);
      for (size_t dot = source.find('.'); dot != std::string::npos; dot = source.find('.', dot + 1)) {
        parents.insert(loose_key(source.substr(0, dot)));
      }
    }
    if (chosen.shape != nullptr && !is_readable(*chosen.shape)) {
      throw DataError({.problem = "this column holds a variant or an empty struct, which Filedge cannot read",
                       .remedy = "Have the producer write it as JSON text, or leave it out",
                       .column = column.source});
    }
  }
  report_missing(root, request, picks);
  list_undeclared(root, "", used, parents, picks.undeclared);
}

}  // namespace

Picks pick_columns(const Shape& root, const TableRequest& request) {
  Picks picks;
  if (!request.reading.columns.empty()) {
    pick_declared(root, request, picks);
    return picks;
  }
  for (const Shape& field : root.children) {
    if (is_readable(field)) {
      picks.columns.push_back({&field});
      picks.names.push_back(field.name);
    } else {
      picks.warnings.push_back(
          fmt::format("{} is a variant or an empty struct, and cannot be read.", quote(field.name)));
    }
  }
  return picks;
}

}  // namespace filedge::format
