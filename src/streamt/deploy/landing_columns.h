// The columns of the table that a source lands in.
#pragma once

#include <optional>
#include <vector>

#include "ingest/pipeline/column.h"
#include "streamt/deploy/topic_shape.h"
#include "streamt/project/diagnostics.h"
#include "streamt/project/source.h"

namespace filedge::deploy {

struct LandingKeys {
  std::string hash;  // references, such as env:NAME
  std::string encrypt;
};

// `source` is as in a Contract. A classified column that the schema lacks is an error: the field that was meant would
// land in the clear.
std::vector<pipeline::Column> landing_columns(project::Source source, const TopicShape& shape, const LandingKeys& keys,
                                              project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
