#include "ingest/pipeline/reading.h"

#include <algorithm>

#include "base/text.h"

namespace filedge::pipeline {

std::optional<size_t> Reading::position_of(const std::string& dest) const {
  const auto found =
      std::ranges::find(columns, ascii_lower(dest), [](const Column& each) { return ascii_lower(each.dest); });
  return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
}

Reading Reading::unchecked() const {
  Reading reading = *this;
  for (Column& column : reading.columns) column.check.reset();
  if (trailer) reading.trailer = {trailer->match, trailer->location};
  if (reading.pgp) reading.pgp->judges_signatures = false;
  return reading;
}

}  // namespace filedge::pipeline
