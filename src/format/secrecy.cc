#include "format/secrecy.h"

#include "format/format.h"
#include "format/layout.h"
#include "ingest/pipeline/sources.h"

namespace filedge::format {
namespace {

using pipeline::Column;

std::vector<std::string> loose_paths(const Column& column) {
  if (column.position) return {std::to_string(*column.position)};
  std::vector<std::string> names = names_of(column);
  for (std::string& name : names) {
    const auto position = parse_position(name);
    name = position ? std::to_string(*position) : loose_name(name);
  }
  return names;
}

}  // namespace

bool overlap(const Column& left, const Column& right, const Format* format) {
  if (left.supplied || right.supplied) return false;
  const bool has_paths = format->has_nested_values;
  for (const std::string& one : loose_paths(left)) {
    for (const std::string& other : loose_paths(right)) {
      if (one == other || (has_paths && (one.starts_with(other + ".") || other.starts_with(one + ".")))) return true;
    }
  }
  return false;
}

}  // namespace filedge::format
