// Requests to one API: its headers, its rate limits, and its refusals as messages.
#pragma once

#include <string>

#include "base/http/client.h"
#include "source/fetch/source.h"

namespace filedge::fetch {

class Api {
 public:
  // `source` must outlive it.
  explicit Api(const ApiSource& source);

  // Rides out outages and waits out rate limits; any other answer is returned. Throws Unavailable or Stopped.
  http::Response get(const std::string& url);

  // "GET URL: problem", without any secret.
  Unavailable failure(const std::string& url, const std::string& problem) const;
  // For an answer that is not a success.
  Unavailable refusal(const std::string& url, const http::Response& response) const;

  int64_t requests() const { return requests_; }

 private:
  const ApiSource& source_;
  http::Client client_;
  int64_t requests_ = 0;
};

}  // namespace filedge::fetch
