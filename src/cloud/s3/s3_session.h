// Signed requests to one S3 bucket, wherever it is.
#pragma once

#include "cloud/direct_internal.h"
#include "cloud/s3/signature.h"

namespace filedge::cloud {

struct S3Call {
  std::string method;
  std::string key;
  SortedFields query;
  SortedFields headers;
  std::string body;
};

// Safe from several threads.
class S3Session {
 public:
  S3Session(std::string bucket, const S3Settings& settings);

  // One try, but for following the bucket to its region or a temporary address, and renewing keys.
  // Passing trouble is thrown as Unavailable.
  http::Response send(const S3Call& call);

  // "cannot write 'URL': what the server said."
  std::string describe(const std::string& key, const http::Response& response, std::string_view action = "write") const;

 private:
  http::Response send_to(const std::string& url, const std::string& region, const S3Call& call);
  std::string url_of(const std::string& key, const std::string& region) const;

  std::string bucket_;
  std::string endpoint_;  // empty for Amazon's own
  ClientPool clients_;
  std::mutex mutex_;
  std::string region_;  // guarded by mutex_
};

// The scheme, host and path under which Amazon serves a bucket's objects.
std::string amazon_url_of(const std::string& bucket, const std::string& region);

// Whether a signed request that was redirected may go there: between Amazon's hosts over TLS, or else to another port
// or path of the same host.
bool may_follow(const std::string& from, const std::string& to);

}  // namespace filedge::cloud
