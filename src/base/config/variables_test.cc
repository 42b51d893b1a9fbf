#include "base/config/variables.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "base/config/yaml.h"

namespace filedge::config {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Node value(const std::string& text) {
  ::setenv("TEST_WORD", "hunter2", 1);
  ::setenv("TEST_NESTED", "${TEST_WORD}: [", 1);
  ::setenv("TEST_EMPTY", "", 1);
  return with_variables(parse_yaml("a:\n  - '" + text + "'", "a.yaml")).at("a").as_list()[0];
}

TEST(Variables, AreExpandedOnceAndStayText) {
  EXPECT_EQ(value("${TEST_WORD}.${TEST_WORD} $5 $$ {}").text, "hunter2.hunter2 $5 $$ {}");
  EXPECT_EQ(with_variables(value("${TEST_NESTED}")).text, "${TEST_WORD}: [");
  EXPECT_EQ(value("${TEST_EMPTY:-a:b}${TEST_UNSET:-}${TEST_WORD:-c}").text, "a:bhunter2");
}

TEST(Variables, CanBeEscaped) {
  for (const char* text : {"${TEST_WORD}", "$${TEST_WORD}", "a${", "$$${}${"}) {
    EXPECT_EQ(value(escape_variables(text)).text, text);
  }
}

TEST(Variables, MustBeSetAndWellFormed) {
  EXPECT_THAT([] { value("${TEST_UNSET}"); }, ThrowsMessage<ConfigError>(HasSubstr("a.yaml:2: the environment")));
  EXPECT_THAT([] { value("${TEST_EMPTY}"); }, ThrowsMessage<ConfigError>(HasSubstr("'TEST_EMPTY' is not set")));
  for (const char* text : {"${", "${}", "${a.b}", "${TEST_WORD"}) {
    EXPECT_THAT([&] { value(text); }, ThrowsMessage<ConfigError>(HasSubstr("$${"))) << text;
  }
}

TEST(Variables, StayOutOfMessages) {
  EXPECT_THAT([] { value("x${TEST_WORD}").as_bool(); }, ThrowsMessage<ConfigError>(HasSubstr("not 'x${TEST_WORD}'")));
  const Node url = value("https://h/${TEST_WORD}/a");
  EXPECT_EQ(as_written(url), "https://h/${TEST_WORD}/a");
  EXPECT_EQ(hide_variables(url, "GET /hunter2/a?page=2"), "GET /${TEST_WORD}/a?page=2");
}

}  // namespace
}  // namespace filedge::config
