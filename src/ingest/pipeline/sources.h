// What `source: [a, b]` and `source: [a, null]` say.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ingest/pipeline/column.h"

namespace filedge::pipeline {

// A last null, which is kept as an empty name, says that a File which lacks the column has not renamed it.
inline bool may_vanish(const Column& column) {
  return !column.other_sources.empty() && column.other_sources.back().empty();
}

// Every name by which a File may hold the column, in the order in which they count.
inline std::vector<std::string> names_of(const Column& column) {
  std::vector<std::string> names = {column.source};
  names.insert(names.end(), column.other_sources.begin(), column.other_sources.end() - (may_vanish(column) ? 1 : 0));
  return names;
}

}  // namespace filedge::pipeline
