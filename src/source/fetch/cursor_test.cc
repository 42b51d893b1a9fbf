#include "source/fetch/cursor.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace filedge::fetch {
namespace {

void expect_rising(const std::vector<std::string>& texts, CursorType type = CursorType::kNumberOrTime) {
  for (size_t i = 0; i < texts.size(); ++i) {
    for (size_t j = 0; j < texts.size(); ++j) {
      EXPECT_TRUE((CursorValue(texts[i], type) <=> CursorValue(texts[j], type)) == (i <=> j))
          << texts[i] << " and " << texts[j];
    }
  }
}

CursorValue value(const std::string& text) { return {text, CursorType::kNumberOrTime}; }

TEST(CursorValue, NumbersCompareExactlyAtAnyLength) {
  expect_rising({"-100", "-9.5", "-9", "-0.1", "0", "0.01", "0.1", "9", "9.05", "9.5", "10", "9007199254740992",
                 "9007199254740993", "123456789012345678901234567890"});
  EXPECT_TRUE(value("007.50") == value("7.5"));
  EXPECT_TRUE(value("-0.0") == value("0"));
}

TEST(CursorValue, TimesCompareAsInstants) {
  expect_rising({"2026-01-04", "2026-01-05T10:00:00+02:00", "2026-01-05T09:00:00Z", "2026-01-05T09:00:00.5Z",
                 "2026-01-05 05:00:00-05:00"});
  EXPECT_TRUE(value("2026-01-05T10:00:00+01:00") == value("2026-01-05T09:00:00Z"));
}

TEST(CursorValue, AnEarlierValueKeepsTheSpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"2026-01-01T00:02:00Z", "2025-12-31T23:57:00Z"},
      {"2024-03-01 00:00:01.250-05:00", "2024-02-29 23:55:01.250-05:00"},
      {"2026-01-05T09:00+0530", "2026-01-05T08:55+0530"},
      {"20260105T090000", "20260105T085500"},
      {"2026-03-01", "2026-02-28"},
      {"1767600000", "1767599700"},
      {"1767600000.000200", "1767599700.000200"},
      {"1767600000123", "1767599700123"},
      {"1767600000123456789", "1767599700123456789"},
      {"1000", "700"},
      {"7", "0"}};
  for (const auto& [text, earlier] : cases) EXPECT_EQ(value(text).earlier_by(300).text(), earlier);
}

TEST(CursorValue, OnlySomeNumbersAreInstants) {
  EXPECT_EQ(value("1767603600123").instant(), value("2026-01-05T09:00:00Z").instant());
  for (const char* text : {"7", "20260105", "20260105090000", "-1767600000", "123456789012345678901234567890"}) {
    EXPECT_FALSE(value(text).instant()) << text;
  }
}

TEST(CursorValue, TextHasAnOrderOnlyWhenOneIsNamed) {
  expect_rising({"a10", "a9", "b"}, CursorType::kText);
  expect_rising({"a9", "a10", "b"}, CursorType::kNatural);
  for (const char* text : {"", "a9", "01/05/2026", "1e3", "1.", "-"}) EXPECT_THROW(value(text), ConfigError) << text;
  EXPECT_THROW(static_cast<void>(value("5") < value("2026-01-05")), ConfigError);
}

}  // namespace
}  // namespace filedge::fetch
