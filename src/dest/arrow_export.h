// Hands batches over through Arrow's C interface, without copying them.
#pragma once

#include <arrow/c/abi.h>

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "format/rows/batch.h"

namespace filedge::dest {

struct ArrowField {
  std::string name;
  pipeline::ColumnType type;
  bool has_time_zone = false;
};

// Must outlive the streams that are made of it.
struct BatchFeed {
  std::vector<ArrowField> fields;
  std::function<std::optional<rows::Batch>()> next_batch;
  // What `next_batch` threw. The consumer sees only an error code, and may take that for the end.
  std::exception_ptr failure;
  // DuckDB leaves it to us to free the schemas that it asks for.
  std::vector<std::shared_ptr<ArrowSchema>> schemas;
};

ArrowArrayStream export_stream(BatchFeed& feed);

}  // namespace filedge::dest
