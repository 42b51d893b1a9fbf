#include "source/fetch/last_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

#include "base/text.h"
#include "source/fetch/urls.h"

namespace filedge::fetch {
namespace {

// Whether the answer has a member of which `test` holds, outside its arrays. Keys come as "hasmore" for "has_more".
bool has_member(JsonView value, const std::function<bool(const std::string& key, JsonView member)>& test) {
  bool found = false;
  value.for_each_member([&](const std::string& key, JsonView member) {
    std::string plain = ascii_lower(key);
    std::erase_if(plain, [](char c) { return c == '_' || c == '-'; });
    found = found || test(plain, member) || has_member(member, test);
  });
  return found;
}

bool speaks_of_more(const std::string& key, JsonView member) {
  const bool is_next = key.find("next") != std::string::npos;
  if (member.text() == "true") return is_next || key == "more" || key.starts_with("hasmore");
  return is_next && member.scalar() && holds_something(member);
}

bool flags_more(const std::string& key, JsonView member) {
  return member.text() == "true" && speaks_of_more(key, member);
}

bool exceeds(const std::optional<std::string>& text, int64_t count) {
  return text && std::strtoll(text->c_str(), nullptr, 10) > count;
}

bool counts_more(const Page& page, int64_t count) {
  return exceeds(page.response().header("x-total-count"), count) || exceeds(page.response().header("x-total"), count) ||
         has_member(page.root(), [&](const std::string& key, JsonView member) {
           if (key == "totalpages") return count == std::ssize(page.records()) && exceeds(member.scalar(), 1);
           return (key == "total" || key == "totalcount" || key == "count") && exceeds(member.scalar(), count);
         });
}

class Inquiry {
 public:
  Inquiry(const ApiSource& source, Api& api, const Page& page, bool is_lone)
      : source_(source),
        paging_(source.paging),
        api_(api),
        page_(page),
        is_lone_(is_lone),
        count_(std::ssize(page.records())) {}

  void confirm_lone_page() const {
    if (page_.link("next") || has_member(page_.root(), speaks_of_more)) refuse("names a next page");
    if (count_ == 0 || (count_ < paging_.size && count_ < paging_.largest_size)) return;
    if (ends_in_smaller_pages()) return;
    refuse_if_followed(1);
    if (counts_more(page_, count_)) refuse("counts more records than it holds");
    if (count_ != paging_.size) return;
    // The server may allow no more than this in a page.
    const auto larger = with_size(count_ + 1);
    if (count_ > 1 || !larger || std::ssize(larger->records()) != count_) refuse("is a full page");
  }

  // The server has shown that it names its next pages, but it may have stopped early.
  void confirm_later_page(int64_t number, const Page& before) const {
    if (has_member(page_.root(), flags_more)) refuse("says that there is more");
    if (count_ == 0 || count_ < std::ssize(before.records())) return;
    const std::string text = parameter_in(page_.url(), paging_.page_param).value_or("");
    for (const int64_t candidate : {number, number - 1}) {
      if (text == std::to_string(candidate)) return refuse_if_followed(candidate);
    }
    ends_in_smaller_pages();
  }

 private:
  // Null if the server will not have it.
  std::unique_ptr<Page> get(const std::string& url) const {
    http::Response response = api_.get(url);
    return is_no_such_page(response) ? nullptr : std::make_unique<Page>(source_, api_, url, std::move(response));
  }

  std::unique_ptr<Page> with_size(int64_t size) const {
    if (paging_.size_param.empty()) return nullptr;
    return get(with_parameters(page_.url(), {{paging_.size_param, std::to_string(size)}}));
  }

  // Asked for one record less, a server that pages as the source says must name a page with that one record.
  // False if it takes no notice of the size.
  bool ends_in_smaller_pages() const {
    const auto first = count_ > 1 ? with_size(count_ - 1) : nullptr;
    if (!first || first->records().empty() || std::ssize(first->records()) >= count_) return false;
    // Later pages may begin elsewhere at another size.
    if (!is_lone_ && first->records()[0].text() != page_.records()[0].text()) return false;
    const auto next_url = first->next_url(first->url());
    if (!next_url) refuse("is cut to the size that is asked for");
    const auto second = page_.is_full() || !is_lone_ ? get(*next_url) : nullptr;
    if (second && second->records().size() > 1) refuse("is followed by more records");
    return true;
  }

  void refuse_if_followed(int64_t number) const {
    const auto following = get(with_parameters(page_.url(), {{paging_.page_param, std::to_string(number + 1)}}));
    if (following && !following->records().empty() && !overlap(page_, *following)) {
      refuse(fmt::format("is followed by other records at {}={}", printable(paging_.page_param), number + 1));
    }
  }

  [[noreturn]] void refuse(const std::string& sign) const {
    const std::string& path = paging_.next_path;
    throw page_.failure(fmt::format(
        "the answer {}, but has no {}{}. Check next_path, or set paging to page, or to none if the API has no pages.",
        sign, path.empty() ? "Link header" : quote(path), page_.keys_near(path)));
  }

  const ApiSource& source_;
  const Paging& paging_;
  Api& api_;
  const Page& page_;
  bool is_lone_;
  int64_t count_;
};

}  // namespace

bool shows_more(const Page& page, int64_t count) {
  return page.link("next") || has_member(page.root(), flags_more) || counts_more(page, count);
}

bool overlap(const Page& one, const Page& other) {
  std::unordered_set<std::string_view> texts;
  for (const JsonView& record : one.records()) texts.insert(record.text());
  return std::ranges::any_of(other.records(), [&](JsonView record) { return texts.contains(record.text()); });
}

void confirm_last_page(const ApiSource& source, Api& api, const Page& page, int64_t number, const Page* before) {
  const Paging& paging = source.paging;
  if (paging.kind == Paging::Kind::kNone) {
    if (!page.link("next") && !has_member(page.root(), flags_more)) return;
    throw page.failure("the answer says that there is more. Choose another kind of paging than none.");
  }
  const bool says_so = paging.next_path.empty()
                           ? paging.kind == Paging::Kind::kToken || page.link("prev") || page.link("last")
                           : page.root().find(paging.next_path).has_value();
  if (says_so) return;
  const Inquiry inquiry(source, api, page, before == nullptr);
  if (before == nullptr) return inquiry.confirm_lone_page();
  inquiry.confirm_later_page(number, *before);
}

}  // namespace filedge::fetch
