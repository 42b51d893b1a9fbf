// The SDK's clients for one S3 bucket, wherever that is.
#pragma once

#include <aws/s3/S3Client.h>

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "store/s3/route.h"

namespace filedge::store {

// Safe from several threads.
class S3Session {
 public:
  // Starts the SDK. Throws ConfigError.
  explicit S3Session(std::string bucket);

  // Calls `request` with a client, and again to follow the bucket to its region or a temporary address, or with new
  // keys. Returns the last outcome.
  template <typename Request>
  auto send(const Request& request) {
    constexpr int kMostTries = 5;
    Route route = usual_route();
    bool has_new_keys = false;
    for (int tries = 1;; ++tries) {
      auto outcome = request(client_for(route));
      if (outcome.IsSuccess() || tries == kMostTries || !prepare_again(outcome.GetError(), route, has_new_keys))
        return outcome;
    }
  }

  // Throws Unavailable, or Withheld if the action is "read".
  [[noreturn]] void fail(std::string_view action, const std::string& key, const Aws::S3::S3Error& error) const;

 private:
  Route usual_route();
  const Aws::S3::S3Client& client_for(const Route& route);
  bool prepare_again(const Aws::S3::S3Error& error, Route& route, bool& has_new_keys);

  std::string bucket_;
  std::mutex mutex_;
  // Guarded by mutex_:
  Route usual_;
  std::map<Route, Aws::S3::S3Client> clients_;
};

}  // namespace filedge::store
