// From a row of the table back to where it came from.
#pragma once

#include "format/rows/file_reader.h"
#include "ingest/audit/queries.h"
#include "ingest/proof/rows/where.h"

namespace filedge::proof {

struct TracedRow {
  // By declared column. A protected one is masked.
  std::vector<std::optional<std::string>> values;
  std::string hash;
  std::string loaded_at;
  std::optional<audit::Details> file;  // unless the Audit DB lacks it
  std::string config;                  // these two are empty for a File from an earlier release
  std::string program;

  std::string archived_at;
  std::optional<rows::Place> place;
  std::optional<int64_t> partition;  // of its Kafka message
  std::optional<int64_t> offset;
  std::string why_no_place;
};

struct Trace {
  int64_t count = 0;
  std::vector<TracedRow> rows;  // the first `limit`
};

// Files are sought where runs saw them or moved them to, and in `directory` unless that is empty. Writes nothing.
Trace trace(const pipeline::Pipeline& pipeline, audit::Database& database, Where& where, const std::string& directory,
            int64_t limit);

}  // namespace filedge::proof
