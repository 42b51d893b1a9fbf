// Reading an API's listing, page by page.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>

#include "source/fetch/page.h"

namespace filedge::fetch {

// One walk through the listing. Whatever leaves in doubt whether all of it was read throws Unavailable, so that a
// cursor never passes records that were not.
class Pages {
 public:
  // `filter` is sent beside the source's query. `source` and `api` must outlive it.
  Pages(const ApiSource& source, Api& api, Pairs filter);

  // Moves to the next page, or returns false at the end.
  bool next();
  // Objects, valid until `next`. There may be none.
  std::span<const JsonView> records() const;

 private:
  bool try_page_zero();
  void compare_with_page_zero(const Page& zero);
  bool is_past_the_end(const http::Response& response) const;
  bool keeps_repeating();
  std::string url_of_page(int64_t number) const;
  std::optional<std::string> url_after_page(const Page* before) const;

  const ApiSource& source_;
  const Paging& paging_;
  Api& api_;
  std::string first_url_;  // without a page or a token
  std::optional<std::string> next_url_;
  bool may_have_page_zero_;
  std::unordered_set<std::string> url_hashes_;
  int64_t count_ = 0;  // without a page 0 that was only tried
  int64_t record_count_ = 0;
  size_t longest_ = 0;  // of the pages so far
  std::unique_ptr<Page> page_;
  bool is_repeat_ = false;
  std::string records_hash_;
  int64_t repeats_ = 0;  // how many pages in a row had the records of the one before
};

}  // namespace filedge::fetch
