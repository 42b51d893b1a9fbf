// Seeded random tables load back equal at any block size and thread count.
#include <random>

#include "format/rows/testing/read_all.h"

namespace filedge::rows {
namespace {

class RoundTrip : public testing::TestWithParam<int> {
 protected:
  size_t below(size_t limit) { return random_() % limit; }
  std::string any_of(const Lines& choices) { return choices[below(choices.size())]; }

  std::string random_text() {
    std::string text = "x";
    for (size_t count = below(4) == 0 ? 70 : below(4); count > 0; --count) {
      text.insert(below(2) * text.size(), any_of({"a", " ", ",", ";", "\t", "\"", "\\", "\n", "\r", "\r\n", "é", "}"}));
    }
    return text;
  }

  // Rows of three texts, each written by `write_field`.
  template <typename WriteField>
  void check(const pipeline::Reading& reading, std::string bytes, const WriteField& write_field) {
    Lines expected;
    for (int row = 0; row < 40; ++row) {
      const Lines texts = {random_text(), random_text(), random_text()};
      for (size_t i = 0; i < texts.size(); ++i) bytes += write_field(i, texts[i]);
      bytes += any_of({"\n", "\r\n", "\r", "\n\n"});
      expected.push_back(join(texts, "|"));
    }
    const ReadOptions options{.threads = static_cast<int>(below(8)) + 1, .block_bytes = below(300) + 1};
    EXPECT_EQ(read_once(reading, bytes, options), expected);
    EXPECT_EQ(read_once(reading, bytes, {}), expected);
  }

  const Lines columns = {"a string", "b string", "c string"};

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(RoundTrip, Csv) {
  const bool escapes = below(2) == 0;
  const std::string delimiter = any_of({",", ";", "\t", ", "});
  const auto write_field = [&](size_t index, const std::string& text) {
    const bool needs_quotes = text[0] == '"' || text.find_first_of(",;\t\r\n") != std::string::npos;
    const bool quoted = needs_quotes || below(4) == 0;
    std::string field = (index > 0 ? delimiter : "") + (quoted ? "\"" : "");
    for (const char c : text) {
      if (escapes && (c == '"' || c == '\\')) field += '\\';
      if (!escapes && quoted && c == '"') field += '"';
      field += c;
    }
    return quoted ? field + '"' : field;
  };
  check(reading_of("csv", columns, escapes ? "csv: {escape: '\\'}" : ""), join({"a", "b", "c\n"}, delimiter),
        write_field);
}

TEST_P(RoundTrip, Ndjson) {
  const auto write_field = [&](size_t index, const std::string& text) {
    std::string field = fmt::format("{}\"{}\":{}\"", index == 0 ? "{" : ",", "abc"[index], below(9) == 0 ? " " : "");
    for (const char c : text) {
      const bool is_special = c == '"' || c == '\\' || c == '\t' || c == '\r' || c == '\n';
      field += is_special ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
    }
    return field + (index == 2 ? "\"}" : "\"");
  };
  check(reading_of("ndjson", columns), "", write_field);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoundTrip, testing::Range(0, 50));

}  // namespace
}  // namespace filedge::rows
