// Files' rows, as Parquet, into a warehouse's Stage. Memory does not grow with a File, and nothing touches the disk.
#pragma once

#include "dest/protocol/backend.h"
#include "dest/warehouse/service.h"

namespace filedge::dest::warehouse {

struct Staged {
  Stage stage;
  std::vector<int64_t> row_counts;  // one for each Load
};

// A Stage's columns are c0, c1, …: the declared ones, then those of protocol/stage.h.
// Dates and timestamps are staged as plain days and microseconds, which no reader moves to another calendar or zone.
// Throws whatever a RowSource throws.
Staged stage_rows(Service& service, const pipeline::Pipeline& pipeline, const std::vector<const Load*>& loads);

}  // namespace filedge::dest::warehouse
