// Where files are: a local disk, or an object store.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/input.h"
#include "store/stamp.h"

namespace filedge::store {

struct Entry {
  enum class Kind { kFile, kFolder, kLinkedFolder, kOther };

  std::string name;
  Kind kind = Kind::kOther;  // of a link's target
  Stamp stamp;
};

// Each folder's entries, by its path inside the listed one.
using Tree = std::unordered_map<std::string, std::vector<Entry>>;

// What tells a file's bytes from any others that its path may hold.
struct Version {
  Stamp stamp;
  std::string tag;  // of an object, whose stamp is too coarse

  bool operator==(const Version&) const = default;
};

// One version of a file.
class StoredInput : public Input {
 public:
  virtual const Version& version() const = 0;
};

// Takes whole paths or URLs. Safe from several threads. Calls throw Unavailable (a local one FileError, an object store
// only after riding out an outage), Stopped, and ConfigError for a bad URL.
class Store {
 public:
  virtual ~Store() = default;

  // One spelling for each place, with no final '/'.
  virtual std::string canonical(const std::string& location) = 0;

  // In no particular order; nothing if the folder does not exist, though a prefix always does.
  virtual std::optional<std::vector<Entry>> list(const std::string& folder) = 0;
  // Everything below it. Empty unless that is much cheaper than listing folder by folder.
  virtual Tree list_tree(const std::string& /*folder*/) { return {}; }

  // These two give nothing if there is no such file. They, and the Input, also throw Withheld.
  virtual std::optional<Version> find(const std::string& path) = 0;
  virtual std::unique_ptr<StoredInput> open(const std::string& path) = 0;

  // Makes it and its parents, durably, unless they are there.
  virtual void make_folder(const std::string& /*folder*/) {}
  // The file appears whole or not at all, and never in place of another. False if the path is taken, which after a lost
  // answer may be by these very bytes. If `contents` is a local file, it must have been synced.
  virtual bool create(const std::string& path, const Input& contents) = 0;
  // As `create`, but may take the local file away.
  virtual bool move_in(const std::string& path, const Input& contents) { return create(path, contents); }
  // Makes every name that is now visible in it durable, whoever created it.
  virtual void sync(const std::string& /*folder*/) {}

  // It need not be there. Given a version, it stays if it has another, and the answer is false.
  virtual bool remove(const std::string& path, const std::optional<Version>& version = {}) = 0;
};

// It lasts as long as the process. Throws ConfigError for a URL of no known store.
Store& store_of(const std::string& location);

// Whether it starts with a scheme, ours or not.
bool is_remote(std::string_view location);

inline std::string canonical_location(const std::string& location) { return store_of(location).canonical(location); }
inline std::optional<std::vector<Entry>> list_folder(const std::string& folder) {
  return store_of(folder).list(folder);
}
std::optional<Stamp> stamp_of(const std::string& path);
// Throws FileError for a file that is not there, or is no regular one.
std::unique_ptr<StoredInput> open_input(const std::string& path);

// For how long object stores ride out an outage from now on, in the whole process. At first 30 s.
void set_outage_patience(double seconds);

}  // namespace filedge::store
