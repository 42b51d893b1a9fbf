// How a table's column is protected, in a form that can be stored beside it, so that its values never mix.
#pragma once

#include <string>

#include "ingest/pipeline/column.h"

namespace filedge::rows {

// `recorded` for a table from before records were kept.
constexpr const char* kUnknownProtection = "?";

// What to store once `column` is written: nothing for a clear one; "hash TYPE CHECK"; or "encrypt CHECK…", the key in
// use first, and then every other that `recorded` or previous_keys has. A check value tells nothing of its key.
// Throws ConfigError for a missing key.
std::string protection_record(const pipeline::Column& column, const std::string& recorded);

// For a table column that holds values, such as `stored_value`. Throws ConfigError, with the way out, unless `column`
// writes values of the same kind: as recorded, or with a new key that has the old one among its previous_keys.
void check_protection(const pipeline::Column& column, const std::string& recorded, const std::string& stored_value);

}  // namespace filedge::rows
