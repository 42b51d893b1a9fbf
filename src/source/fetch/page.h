// One answer from an API's listing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/fetch/api.h"
#include "source/fetch/json_view.h"

namespace filedge::fetch {

// Whether the server declines the very page that was asked for, as opposed to the caller, or everything for now.
bool is_no_such_page(const http::Response& response);

// Whatever in the answer is not as the source describes it throws Unavailable.
class Page {
 public:
  // `source` and `api` must outlive it.
  Page(const ApiSource& source, const Api& api, std::string url, http::Response response);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  const std::string& url() const { return url_; }
  const http::Response& response() const { return response_; }
  JsonView root() const { return JsonView(response_.body); }
  // Objects. There may be none.
  const std::vector<JsonView>& records() const { return records_; }
  bool is_full() const { return std::ssize(records_) >= source_.paging.size; }

  // Nothing without has_more_path.
  std::optional<bool> has_more() const;
  // As the Link header spells it.
  std::optional<std::string> link(std::string_view relation) const;
  // Under link or token paging. `first_url` is the listing's, without a token.
  std::optional<std::string> next_url(const std::string& first_url) const;

  // "; it has 'a', 'b'": what there is as far along `path` as the answer goes.
  std::string keys_near(const std::string& path) const;
  Unavailable failure(const std::string& problem) const { return api_.failure(url_, problem); }

 private:
  void read_body();
  void find_records();
  std::optional<std::string> text_at(JsonView value, const std::string& path) const;
  std::optional<std::string> url_by_link() const;
  std::optional<std::string> url_by_token(const std::string& first_url) const;

  const ApiSource& source_;
  const Api& api_;
  std::string url_;
  http::Response response_;  // its body is minified
  std::vector<JsonView> records_;
};

// Not null, false, 0 or empty.
bool holds_something(JsonView value);

}  // namespace filedge::fetch
