// Looking at a folder, or at a prefix in an object store.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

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

struct Entry {
  enum class Kind { kFile, kFolder, kLinkedFolder, kOther };

  std::string name;
  Kind kind = Kind::kOther;  // of a link's target
  Stamp stamp;
};

// Nothing if there is no such file. Throws Unavailable: a FileError if it is local.
std::optional<Stamp> stamp_of(const std::string& path);

// Whether the local file is the one that had this stamp, and not a later one that was given its inode.
bool is_same_file(const std::string& path, const Stamp& earlier);

// Only for a URL: what tells its bytes from any others that it may hold. Nothing if it is gone. Throws Unavailable.
std::optional<std::string> version_of(const std::string& url);

// In no particular order; nothing if the folder does not exist, though a prefix always does. On GCS, folders may be
// missing. Throws as stamp_of.
std::optional<std::vector<Entry>> list_folder(const std::string& path);

// Each folder's entries, by its path inside the listed one.
using Tree = std::unordered_map<std::string, std::vector<Entry>>;

// Only for a URL: everything below it, in far fewer requests than folder by folder. Throws Unavailable.
Tree list_tree(const std::string& url);

}  // namespace filedge::store
