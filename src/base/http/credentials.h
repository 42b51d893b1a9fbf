// Bearer tokens that are fetched when first needed, and again before they expire.
#pragma once

#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <string>

#include "base/http/client.h"

namespace filedge::http {

struct Token {
  std::string value;
  double lifetime_seconds = std::numeric_limits<double>::infinity();
};

// Safe from any thread.
class Credentials {
 public:
  // `description` says in messages where they came from. `extra_headers` go with every token.
  Credentials(std::string description, std::function<Token()> fetch, Headers extra_headers = {});

  // A token with the seconds that it has left. Throws Unavailable or ConfigError when none is to be had.
  Token token();
  // Says that a server refused this token, so that the next one is new.
  void reject(const std::string& value);

  // As Client::send, with a token. After a 401 it gets a new token and tries once more.
  Response send(Client& client, Request request);

  const std::string& description() const { return description_; }

 private:
  std::string description_;
  std::function<Token()> fetch_;
  Headers extra_headers_;

  std::mutex mutex_;
  std::optional<std::string> current_;
  double renew_at_ = 0;
  double expires_at_ = 0;
};

// A POST to an OAuth 2.0 token endpoint.
Request token_request(std::string url, const std::vector<std::pair<std::string, std::string>>& form);

// Reads a token endpoint's answer. A refusal is Unavailable, not worth retrying, and names `description`.
Token token_from(const Response& response, const std::string& description);

}  // namespace filedge::http
