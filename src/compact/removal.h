// Deleting a File whose lines have landed, but never other bytes than were read.
#pragma once

#include <string>

#include "compact/input_file.h"

namespace filedge::compact {

bool is_being_written(const std::string& path);

// Its manifest too. False if it stays, because it has changed or may yet.
bool remove_as_read(const std::string& path, const AsRead& read);

}  // namespace filedge::compact
