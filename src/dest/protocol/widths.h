// Whether one column type holds all values of another. Types are spelled as the Destinations describe them.
#pragma once

#include <string>

#include "ingest/pipeline/column.h"

namespace filedge::dest {

// Whether a column of the type `live` holds every value of `wanted`, and Filedge can write those to it as they are.
bool is_wider(const std::string& live, const pipeline::ColumnType& wanted);

// Whether `wanted` holds every value that such a column can have, and more.
bool is_narrower(const std::string& live, const pipeline::ColumnType& wanted);

}  // namespace filedge::dest
