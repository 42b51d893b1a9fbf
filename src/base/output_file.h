// Writing to a path that the user names, where a slip of the hand must not cost a database or a config.
#pragma once

#include <string>
#include <string_view>

namespace filedge {

// What may be replaced, besides an empty file.
struct Replaceable {
  // Given a file's first 4 kB: whether it is an earlier output of the same kind.
  bool (*is_earlier)(std::string_view start) = nullptr;
  bool any_file = false;  // as --force asks; still no folder or device
  std::string way_out = "Name another path, or pass --force.";
};

// Throws ConfigError if something else is at `path`.
void check_output(const std::string& path, const Replaceable& replaceable);

// Checks, creates the folder, and replaces the file in one step. A symbolic link is followed. Also throws FileError.
void write_output(const std::string& path, std::string_view contents, const Replaceable& replaceable);

}  // namespace filedge
