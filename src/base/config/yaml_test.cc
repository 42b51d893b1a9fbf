#include "base/config/yaml.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace filedge::config {
namespace {

using testing::HasSubstr;

template <typename Use>
std::string error_of(std::string_view text, Use use) {
  try {
    use(parse_yaml(text, "a.yaml"));
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_of(std::string_view text) {
  return error_of(text, [](const Node&) {});
}

TEST(Yaml, NamesTheLineOfAnUnknownKeyAndSuggests) {
  EXPECT_EQ(error_of("a: 1\n\nretry_capp: 2\n", [](const Node& root) { root.allow_keys({"a", "retry_cap"}); }),
            "a.yaml:3: unknown key 'retry_capp'. Did you mean 'retry_cap'?");
}

TEST(Yaml, DoesNotShowAValueThatIsGluedToItsKey) {
  EXPECT_EQ(error_of("{url:pg://me:hunter2@db}", [](const Node& root) { root.allow_keys({"url"}); }),
            "a.yaml:1: put a space after 'url:'.");
}

TEST(Yaml, RefusesARepeatedKey) { EXPECT_THAT(error_of("a: 1\na: 2\n"), HasSubstr("a.yaml:2: 'a' is already set")); }

TEST(Yaml, RefusesASecondDocument) {
  EXPECT_THAT(error_of("a: 1\n---\nb: 2\n"), HasSubstr("second YAML document"));
  EXPECT_EQ(error_of("---\na: 1\n---\n"), "no error");
}

TEST(Yaml, ReadsLinesThatEndInCr) { EXPECT_EQ(parse_yaml("a: 1\rb: 2\r", "a.yaml").at("b").location.line, 2); }

TEST(Yaml, EndsOnAStrayComma) { EXPECT_THAT(error_of(","), HasSubstr("not valid YAML")); }

TEST(Yaml, OwnKeysWinOverMergedOnes) {
  const Node root = parse_yaml("base: &b {x: 1, y: 2}\nuse: {<<: *b, y: 3}\n", "a.yaml");
  EXPECT_EQ(root.at("use").at("x").as_integer(0), 1);
  EXPECT_EQ(root.at("use").at("y").as_integer(0), 3);
}

TEST(Yaml, StopsRunawayAliases) {
  std::string text = "l0: &l0 [x, x]\n";
  for (int level = 1; level < 40; ++level) text += fmt::format("l{0}: &l{0} [*l{1}, *l{1}]\n", level, level - 1);
  EXPECT_THAT(error_of(text), HasSubstr("aliases expand past the limit"));
  EXPECT_THAT(error_of("a: &a [*a]"), HasSubstr("alias refers to the block that holds it"));
}

TEST(Yaml, ChecksNumbers) {
  const auto read = [](const Node& root) { root.at("n").as_integer(1, 9); };
  EXPECT_EQ(error_of("n: 1.5", read), "a.yaml:1: 'n' must be a whole number from 1 to 9, not '1.5'.");
  EXPECT_THAT(error_of("n: 0", read), HasSubstr("from 1 to 9"));
}

}  // namespace
}  // namespace filedge::config
