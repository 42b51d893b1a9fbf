// What `source: [a, b]` and `source: [a, null]` say.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"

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

// Where a line may hold what a `source` names. Under Debezium's envelope that is a field of the row on one `side` of
// the change, unless it starts with `_kafka` or `_debezium`.
inline std::vector<std::string> paths_in_line(Envelope envelope, const std::string& name, const char* side = "after") {
  if (envelope != Envelope::kDebezium || name == "_kafka" || name.starts_with("_kafka.")) return {name};
  constexpr std::string_view kOwn = "_debezium.";
  const std::string path = name.starts_with(kOwn) ? name.substr(kOwn.size()) : side + ("." + name);
  return {path, "payload." + path};
}

}  // namespace filedge::pipeline
