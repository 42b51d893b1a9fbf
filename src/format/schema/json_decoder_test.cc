#include <gmock/gmock.h>

#include "format/schema/decoder.h"

namespace filedge::schema {
namespace {

std::string decoded(const std::string& text) {
  try {
    std::string out;
    json_decoder({"_k"})->decode({text}, out);
    return out;
  } catch (const BadMessage& error) {
    return error.what();
  }
}

TEST(JsonDecoder, RemovesOnlyWhiteSpaceAndAByteOrderMark) {
  EXPECT_EQ(decoded("\xEF\xBB\xBF {\r\n\t\"a b\" : [ -0.10e+02 , \"\\\" \\\\\" ] }\n"),
            R"({"a b":[-0.10e+02,"\" \\"]})");
}

TEST(JsonDecoder, NumbersOfAnySizeAreValidButMalformedOnesAreNot) {
  for (const std::string number : {"-123456789012345678901234567890", "1e999999", "0.1e-400"}) {
    EXPECT_EQ(decoded(R"({"\u1234\\":)" + number + "}"), R"({"\u1234\\":)" + number + "}");
  }
  for (const std::string number : {"007", "1.", "1e", "NaN", "1 2", "+1"}) {
    EXPECT_EQ(decoded(R"({"a":1e999,"b":)" + number + "}"), "it is not valid JSON") << number;
  }
}

TEST(JsonDecoder, TheReservedKeyCountsOnlyAtTheTop) {
  EXPECT_EQ(decoded(R"({"a":{"_k":1},"b":"_k"})"), R"({"a":{"_k":1},"b":"_k"})");
  EXPECT_EQ(decoded(R"({"a":1e999,"_k":null})"), "it has a key '_k' of its own");
}

TEST(JsonDecoder, RefusesWhatTheLoaderWould) {
  EXPECT_EQ(decoded("{\"a\":\"line\nbreak\"}"), "it is not valid JSON");
  EXPECT_THAT(decoded("{\"a\":" + std::string(2000, '[') + std::string(2000, ']') + "}"), testing::HasSubstr("1,024"));
}

}  // namespace
}  // namespace filedge::schema
