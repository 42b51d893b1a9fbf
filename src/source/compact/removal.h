// Deleting a File whose lines have landed, but never other bytes than were read.
#pragma once

#include <string>

#include "source/compact/input_file.h"

namespace filedge::compact {

// Its manifest too. False if it stays, because it has changed or may yet.
bool remove_as_read(const std::string& path, const AsRead& read);

}  // namespace filedge::compact
