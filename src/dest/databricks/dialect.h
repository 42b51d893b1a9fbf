#pragma once

#include <memory>

#include "dest/warehouse/dialect.h"

namespace filedge::dest::databricks {

// The strictest checks for conflicts: by file, and against every other writer.
inline constexpr const char* kStrictConflicts =
    "'delta.isolationLevel' = 'Serializable', 'delta.enableDeletionVectors' = 'false'";

// `dest_table` may name another schema than `schema`.
std::unique_ptr<warehouse::Dialect> make_dialect(std::string catalog, std::string schema,
                                                 const std::string& dest_table);

}  // namespace filedge::dest::databricks
