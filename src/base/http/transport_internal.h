// One exchange with a server, on libcurl.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/http/client.h"

namespace filedge::http {

struct Exchange {
  enum class Failure { kNone, kNotSent, kFateUnknown, kPermanent };

  Failure failure = Failure::kNone;
  std::string problem;  // with a failure
  Response response;    // without one
  std::optional<std::string> redirect_url;
  double retry_after_seconds = 0;
};

bool is_repeatable(const Request& request);

class Transport {
 public:
  Transport();

  // `identify` offers the client's certificate. Throws Stopped.
  Exchange exchange(const Request& request, const Settings& settings, bool identify);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace filedge::http
