// Room on the disk for what does not fit in memory.
#pragma once

#include <fmt/format.h>

#include "base/file.h"

namespace filedge {

// In TMPDIR, or /var/tmp. It has no name, so it goes when it is closed or the process dies.
File new_scratch_file();

// Trouble with our own disk must not be taken for a fault of the file that is being read.
template <typename Action>
auto on_scratch_disk(const Action& action) {
  try {
    return action();
  } catch (const FileError& error) {
    throw Unavailable(fmt::format("{}. Temporary data is kept there; TMPDIR chooses another folder.", error.what()),
                      Unavailable::Retry::kPointless);
  }
}

}  // namespace filedge
