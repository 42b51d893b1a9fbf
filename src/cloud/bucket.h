// One bucket of an object store.
#pragma once

#include "cloud/address.h"
#include "cloud/sdks.h"

namespace filedge::cloud {

class Direct;

// Safe from several threads. Every call rides out an outage, then throws Unavailable. Also throws Stopped.
class Bucket {
 public:
  // Reads the environment. Throws ConfigError.
  explicit Bucket(const Address& address);
  ~Bucket();

  // `folder` is a key without a final '/', or empty.
  Listing list(const std::string& folder, Depth depth);
  // Downloads nothing. Also throws Withheld.
  std::optional<Object> find(const std::string& key);
  // Null if there is no such object. It and the Reader also throw Withheld.
  std::unique_ptr<Reader> open(const std::string& key);

  // The object appears whole or not at all.
  void put(const Upload& upload);
  // As `put`, but false if the key is taken, which may be by this very call's earlier try.
  bool create(const Upload& upload);
  // It need not be there.
  void remove(const std::string& key);
  // Only if the key holds this Object::version. False if it holds another.
  bool remove_version(const std::string& key, const std::string& version);

 private:
  std::unique_ptr<Store> store_;
  std::unique_ptr<Direct> direct_;
};

// It lasts as long as the process, with its connections and credentials. Throws ConfigError.
Bucket& bucket_at(const Address& address);

// For how long every Bucket rides out an outage from now on. At first 30 s.
void set_patience(double seconds);
double patience_seconds();

}  // namespace filedge::cloud
