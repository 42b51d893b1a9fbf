// Whether a local file is still being written.
#pragma once

#include <string>

namespace filedge::store {

enum class Writers {
  kNone,
  kSome,     // a process has it open for writing
  kUnknown,  // it belongs to another user, or lies on a file system that other machines can write to
};

// Asks the kernel, which tells only a file's owner and root. An object has none. Never throws.
Writers writers_of(const std::string& path);
Writers writers_of(int descriptor);  // one that is open for reading only

// Whether only this machine writes to the file system, and sets its times.
bool is_on_own_disk(const std::string& path);

}  // namespace filedge::store
