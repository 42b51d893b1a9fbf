// The requests that Arrow's file systems cannot make, over our own HTTP client.
#pragma once

#include <mutex>

#include "base/retry.h"
#include "cloud/bucket.h"
#include "http/client.h"

namespace filedge::cloud {

// Safe from several threads. Calls throw Unavailable, and are then safe to repeat.
class Direct {
 public:
  virtual ~Direct() = default;

  // A conditional write. False if the key is taken.
  virtual bool create(const Upload& upload) = 0;
  // A conditional deletion. False if the key holds another version.
  virtual bool remove(const Object& object) = 0;
  // As Reader::read, for an object that is transcoded.
  virtual std::optional<std::string> read_as_stored(const Object& object, const std::string& generation,
                                                    uint64_t offset, size_t count);
};

std::unique_ptr<Direct> make_s3_direct(const std::string& bucket, const S3Settings& settings);
std::unique_ptr<Direct> make_gcs_direct(const std::string& bucket, const GcsSettings& settings);

// Lends clients, with their open connections, to any thread. They do not retry, decompress or follow redirects.
class ClientPool {
 public:
  explicit ClientPool(std::string ca_file = "") : ca_file_(std::move(ca_file)) {}

  http::Response lend(const std::function<http::Response(http::Client&)>& use);

 private:
  std::string ca_file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<http::Client>> idle_;
};

template <typename Action>
auto patiently(const Action& action) {
  return with_retries(patience_seconds(), action);
}

// Whether the status says "not now".
bool is_passing_trouble(int status);

// As one label, between dots.
bool fits_a_host_name(std::string_view word);

}  // namespace filedge::cloud
