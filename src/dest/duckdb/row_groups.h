// DuckDB writes a batch of exactly one row group as it is, but first copies smaller ones together, and slowly.
#pragma once

#include <functional>

#include "format/rows/batch.h"

namespace filedge::dest {

using NextBatch = std::function<std::optional<rows::Batch>()>;

// How many row groups of these Files DuckDB can work on at once, and has the memory for; at least 1.
int64_t row_groups_at_once(const rows::Batch& sample, size_t file_count);

// The same rows, in batches of a row group each; shorter ones only at the end, or where the rows are very large.
NextBatch in_row_groups(NextBatch next, int64_t threads);

// The same rows, in batches just long enough to be cheap. On one thread DuckDB fills its row groups straight from
// these.
NextBatch in_short_batches(NextBatch next);

}  // namespace filedge::dest
