// Requests, responses and the URLs in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace filedge::http {

using Header = std::pair<std::string, std::string>;
using Headers = std::vector<Header>;

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string body;
  // Whether it may be sent again when its fate is unknown. By default true for all but POST and PATCH.
  std::optional<bool> repeatable;
};

struct Response {
  int status = 0;
  Headers headers;  // names in lower case
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  std::optional<std::string> header(std::string_view name) const;
};

Header basic_authorization(std::string_view user, std::string_view password);
Header bearer_authorization(std::string_view token);

// Percent-encodes one path segment or query value.
std::string escape(std::string_view text);

// "scheme://host:port" in one spelling, or nothing for what is not an http or https URL.
std::optional<std::string> origin_of(const std::string& url);

// Whether a user name or password comes before the host.
bool has_credentials(const std::string& url);

// For messages: without the user, password and query, where credentials travel.
std::string display_url(const std::string& url);

}  // namespace filedge::http
