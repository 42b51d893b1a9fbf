#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace filedge::store {

// What the file system says of a file. Any write changes it, unless it falls in the same tick of the clock.
// An object has only a size and a time, in whole seconds.
struct Stamp {
  uint64_t size = 0;
  int64_t modified_nanos = 0;
  int64_t changed_nanos = 0;
  uint64_t inode = 0;

  static Stamp of(const struct stat& status);
  // Whether it was by then old enough that another write must change it.
  bool is_proof_at(int64_t micros) const;
  std::string to_string() const;
  // Nothing unless the text starts as to_string writes.
  static std::optional<Stamp> parse(std::string_view text);
  bool operator==(const Stamp&) const = default;
};

// Whether the local file is the one that had this stamp, and not a later one that was given its inode.
bool is_same_file(const std::string& path, const Stamp& earlier);

}  // namespace filedge::store
