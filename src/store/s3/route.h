// Where the requests for an S3 bucket go, and the region that they are signed for.
#pragma once

#include <aws/s3/S3Errors.h>

#include <optional>
#include <string>

namespace filedge::store {

struct Route {
  std::string endpoint;  // a URL; empty for Amazon's own
  std::string region;

  auto operator<=>(const Route&) const = default;
};

// From the environment and the AWS profile. Throws ConfigError.
Route configured_route();

// Where to send a request again that `from` has refused with this answer, if anywhere. A redirect is followed between
// Amazon's hosts over TLS, or else to another port of the same host.
std::optional<Route> route_after(const Route& from, const Route& configured, const std::string& bucket,
                                 const Aws::S3::S3Error& error);

}  // namespace filedge::store
