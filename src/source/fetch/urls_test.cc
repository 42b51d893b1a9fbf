#include "source/fetch/urls.h"

#include <gtest/gtest.h>

namespace filedge::fetch {
namespace {

std::optional<std::string> next_link(std::string_view header) { return link_in(header, "next"); }

TEST(Urls, ParametersReplaceThoseOfTheSameName) {
  EXPECT_EQ(with_parameters("http://h/p", {}), "http://h/p");
  EXPECT_EQ(with_parameters("http://h/p?a=1&t[gt]=2&b", {{"t[gt]", "1+1 &"}, {"c", "1"}, {"c", "2"}}),
            "http://h/p?a=1&b&t%5Bgt%5D=1%2B1%20%26&c=1&c=2");
}

TEST(Urls, FindsTheNextLink) {
  EXPECT_EQ(next_link(R"(<a?p=1>; rel="prev", <a?x=1,2;3>; rel="next", <c>; rel="last")"), "a?x=1,2;3");
  EXPECT_EQ(next_link("<a>;REL=Next"), "a");
  EXPECT_EQ(next_link(R"(<a>; title="<b>; rel=next, \" "; rel=prev, <c>; rel="last next")"), "c");
  EXPECT_EQ(next_link(R"(<a>; rel="next-archive")"), std::nullopt);
  EXPECT_EQ(next_link("<a"), std::nullopt);
  EXPECT_EQ(next_link(""), std::nullopt);
}

TEST(Urls, ResolvesReferences) {
  const std::string base = "https://h:1/a/b?q=/x";
  EXPECT_EQ(resolve(base, "http://other/c"), "http://other/c");
  EXPECT_EQ(resolve(base, "//other/c"), "https://other/c");
  EXPECT_EQ(resolve(base, "/c?t=1:2"), "https://h:1/c?t=1:2");
  EXPECT_EQ(resolve(base, "c"), "https://h:1/a/c");
  EXPECT_EQ(resolve(base, "?t=1:2"), "https://h:1/a/b?t=1:2");
  EXPECT_EQ(resolve("https://h", "c"), "https://h/c");
}

}  // namespace
}  // namespace filedge::fetch
