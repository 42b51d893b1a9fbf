#include <stdexcept>

#include "cloud/direct_internal.h"

namespace filedge::cloud {

std::optional<std::string> Direct::read_as_stored(const Object& /*object*/, const std::string& /*generation*/,
                                                  uint64_t /*offset*/, size_t /*count*/) {
  throw std::logic_error("this store transcodes nothing");
}

http::Response ClientPool::lend(const std::function<http::Response(http::Client&)>& use) {
  std::unique_lock lock(mutex_);
  std::unique_ptr<http::Client> client;
  if (idle_.empty()) {
    client = std::make_unique<http::Client>(http::Settings{.tls = {.ca_file = ca_file_},
                                                           .patience_seconds = 0,
                                                           .retry_statuses = {429, 503},
                                                           .decodes_content = false,
                                                           .follows_redirects = false});
  } else {
    client = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  http::Response response = use(*client);
  lock.lock();
  idle_.push_back(std::move(client));
  return response;
}

bool is_passing_trouble(int status) { return status == 408 || status == 429 || (status >= 500 && status != 501); }

bool fits_a_host_name(std::string_view word) {
  return !word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace filedge::cloud
