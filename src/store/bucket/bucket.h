// What an object store implements, on its vendor's SDK.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/input.h"

namespace filedge::store {

struct Object {
  std::string key;
  uint64_t size = 0;
  int64_t modified_seconds = 0;
  std::string tag;  // other bytes under the key have another
};

struct Listing {
  std::vector<Object> objects;
  std::vector<std::string> prefixes;
};

// One version of an object. Safe from several threads.
class Download {
 public:
  virtual ~Download() = default;
  // Exactly these bytes, as they are stored; nothing if the object has been replaced or removed.
  virtual std::optional<std::string> read(uint64_t offset, size_t count) = 0;
  // Whether it is one request, which a read out of order starts again.
  virtual bool is_stream() const { return false; }
};

// A larger object is uploaded in parts.
constexpr size_t kUploadPartBytes = 16 << 20;

// Safe from several threads. Calls give up soon, with Unavailable, and are then safe to repeat: longer waits are the
// caller's, who reports them and can be stopped. What reads one object may throw Withheld.
class Bucket {
 public:
  virtual ~Bucket() = default;

  // The objects whose keys start so. Unless `is_deep`, those with a further '/' are given as prefixes.
  virtual Listing list(const std::string& prefix, bool is_deep) = 0;
  virtual std::optional<Object> find(const std::string& key) = 0;
  // Sends no request yet.
  virtual std::unique_ptr<Download> download(const Object& object) = 0;
  // False if the key is taken.
  virtual bool create(const std::string& key, const Input& contents) = 0;
  // It need not be there. Given a tag, false if it has another.
  virtual bool remove(const std::string& key, const std::optional<std::string>& tag) = 0;
};

}  // namespace filedge::store

// All that a store's module exports. Reads the environment, and throws ConfigError. The Bucket is never destroyed.
extern "C" [[gnu::visibility("default")]] filedge::store::Bucket* filedge_open_bucket(const std::string& name);
