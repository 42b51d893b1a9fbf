// Where a File is cut into blocks must not matter, however odd its text.
#include <gtest/gtest.h>

#include <random>

#include "format/rows/fuzz/any_block_size.h"

namespace filedge::rows {
namespace {

// Reads texts that are a start, and then pieces at random.
void check(const pipeline::Reading& reading, const Lines& starts, const Lines& pieces) {
  std::mt19937 random(1);  // NOLINT(*-msc*, *-random-generator-seed): the same texts in every run
  for (int i = 0; i < 1'500; ++i) {
    std::string bytes = starts[random() % starts.size()];
    for (size_t count = random() % 60; count > 0; --count) bytes += pieces[random() % pieces.size()];
    const size_t block_bytes = random() % 40 + 1;
    const Lines whole = read_once(reading, bytes, {.threads = -1});
    const Lines in_blocks = read_once(reading, bytes, {.threads = -1, .block_bytes = block_bytes});
    ASSERT_PRED2(agree, whole, in_blocks) << "with blocks of " << block_bytes << ": " << printable(bytes);
  }
}

TEST(AnyBlocks, Csv) {
  const Lines pieces = {"x,1\n", "x,1\n", "\n", "\r\n", "\r",     ",",     "\"",      "\"\"", " ",
                        "\\",    "N",     ".",  "a,b",  "\uFEFF", "Total", "Total x", "T",    "\x1A"};
  for (const char* settings :
       {"", "trim: true", "csv: {skip_footer: 0}\ntrim: true", "csv: {skip_footer: 2}", "csv: {escape: '\\'}",
        "csv: {escape: '\\', quote: none}", "csv: {delimiter: ',,'}", "trailer: {match: '[T1]'}"}) {
    SCOPED_TRACE(settings);
    check(reading_of("csv", {"a string", "b string, required: false"}, settings), {"a,b\n", "a, b\n", "a,,b\n"},
          pieces);
  }
}

TEST(AnyBlocks, Json) {
  const std::string item = R"({"a":"x"})";
  const Lines items = {item + ",",      item + ",\r\n", "{\"a\":\n\"\\\"\"},", "1 ,", "\uFEFF",
                       "{\"A\":[{}]},", item + "]["};
  const Lines pieces = {item, item, item, "\n", "\n", "\r", "\uFEFF", " ", "{\n\"a\":NaN}", "[]", "{", "\"", "\\", ","};
  for (const char* settings : {"", "trailer: {match: x}"}) {
    const auto reading = reading_of("ndjson", {"a string"}, settings);
    check(reading, {"", item + "\n", item + item}, pieces);
    check(reading, {"[" + item + ","}, items);
    check(reading, {item + item}, {item, "\r\n", "\uFEFF", "[" + item + ",\n1]", "{\"a\":\r\n2}"});
  }
}

TEST(AnyBlocks, FixedWidth) {
  const Lines columns = {"a string, start: 1, width: 2", "b string, start: 3, width: 2, required: false"};
  for (const char* settings : {"", "trailer: {match: x}", "fixed_width: {skip_rows: 1, skip_footer: 2}",
                               "fixed_width: {record_length: 5}", "fixed_width: {record_length: 5, skip_footer: 0}",
                               "fixed_width: {record_length: 5, unit: bytes, skip_footer: 1}",
                               "fixed_width: {record_length: 5}\ntrailer: {match: x}"}) {
    SCOPED_TRACE(settings);
    const auto reading = reading_of("fixed_width", columns, settings);
    check(reading, {"", "xxxxx"}, {"x", "xxxx\n", " ", "\n", "\r\n", "é", "\uFEFF", "Total", "Total x", "\xC3"});
    check(reading, {"xxxxxx"}, {"x", "xxxxx", "     ", "é", "😀", "\uFEFF", "Total", "\xC3"});
  }
}

}  // namespace
}  // namespace filedge::rows
