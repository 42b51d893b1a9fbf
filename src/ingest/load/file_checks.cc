#include "ingest/load/file_checks.h"

#include <fmt/format.h>

#include "base/text.h"
#include "ingest/pipeline/redrop.h"

namespace filedge::ingest {

void check_row_count(const pipeline::Pipeline& pipeline, int64_t rows) {
  if (rows > 0 || !pipeline.takes_snapshots() || pipeline.allow_empty) return;
  throw DataError({.problem = "the File has no rows, so it would empty the table",
                   .remedy = "If that is what an empty File means, set allow_empty: true"});
}

pipeline::Checks checks_for(const pipeline::Pipeline& pipeline, const std::string& path) {
  return pipeline::is_redrop(pipeline, path) ? pipeline::Checks{pipeline.checks.unique} : pipeline.checks;
}

std::optional<DataFault> failed_check(const pipeline::Checks& checks, const rows::FileReader& reader,
                                      const std::optional<audit::LoadedFile>& last) {
  const int64_t rows = reader.rows_read();
  const auto fault = [&](const std::string& rule) {
    return DataFault{.problem = fmt::format("the File has {}, {}", count_of(rows, "row"), rule)};
  };
  if (rows < checks.min_rows.value_or(0)) return fault(fmt::format("and checks: rows has min: {}", *checks.min_rows));
  if (rows > checks.max_rows.value_or(rows))
    return fault(fmt::format("and checks: rows has max: {}", *checks.max_rows));
  // A quotient, so that 7 rows after 10 are a drop of just 0.3.
  if (checks.max_drop && last && last->rows > rows &&
      static_cast<double>(last->rows - rows) / static_cast<double>(last->rows) > *checks.max_drop) {
    return fault(fmt::format("after {} in {}, and checks: rows has max_drop: {}", count_of(last->rows, "row"),
                             quote(last->filename), *checks.max_drop));
  }
  return reader.repeated_key();
}

}  // namespace filedge::ingest
