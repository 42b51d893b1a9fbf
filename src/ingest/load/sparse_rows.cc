#include "ingest/load/sparse_rows.h"

#include <fmt/format.h>

#include "base/json.h"
#include "format/ndjson/ndjson.h"

namespace filedge::ingest {

std::string SparseRows::line_of(std::span<const size_t> positions, std::span<const std::string> values) {
  Json record = Json::object();
  for (size_t i = 0; i < positions.size(); ++i) record[fmt::format("c{}", positions[i])] = values[i];
  return dump_json(record) + "\n";
}

SparseRows::SparseRows(const pipeline::Reading& reading, std::string lines, Values values)
    : input_(store::memory_input("keys", std::move(lines))), reading_{.format = &format::kNdjson} {
  for (const pipeline::Column& column : reading.columns) {
    reading_.columns.push_back({.source = fmt::format("c{}", reading_.columns.size()),
                                .dest = column.dest,
                                .type = column.stored_type(),
                                .required = false,
                                .decimal_separator = '.',
                                .hash = values == Values::kClear && !column.encrypt ? column.hash : std::nullopt});
  }
}

}  // namespace filedge::ingest
