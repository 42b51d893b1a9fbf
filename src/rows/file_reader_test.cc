#include "rows/testing/read_all.h"

namespace filedge::rows {
namespace {

using testing::ElementsAre;

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

TEST(FileReader, StartsOverWhenALateValueOverturnsTheConvention) {
  const auto reading = reading_of("csv", {"v float"});
  const auto input = store::memory_input("data", "v|x\n" + repeated("1.250|\n", 50) + "2,5|\n");
  FileReader reader(reading, *input, {.block_bytes = 64});
  EXPECT_EQ(reader.next()->columns[0].real(0), 1.25);
  EXPECT_THROW(while (reader.next()) continue, StartOver);
  const Batch first = *reader.next();
  EXPECT_EQ(first.first_row, 1);
  EXPECT_EQ(first.columns[0].real(0), 1250);
  while (reader.next()) continue;
  EXPECT_EQ(reader.rows_read(), 51);
  EXPECT_EQ(reader.fraction_read(), 1);
}

TEST(FileReader, TheFirstBatchTellsHowManyRowsAreLikelyUnlessTheTextIsDecoded) {
  const auto input = store::memory_input("data", "v\n" + repeated("\"a\nb\"\n", 10'000));
  const auto likely_rows = [&](std::string_view settings) {
    const auto reading = reading_of("csv", {"v string"}, settings);
    return FileReader(reading, *input, {.threads = 4, .block_bytes = 600}).next()->likely_rows_in_file;
  };
  EXPECT_EQ(likely_rows(""), 10'000);
  EXPECT_EQ(likely_rows("encoding: cp1252"), 0);
}

TEST(FileReader, ThrowsTheFirstFault) {
  const auto reading = reading_of("csv", {"a integer", "b integer"});
  const auto input = store::memory_input("data", "a,b\n" + repeated("1,2\n", 700) + "1,x\n" + repeated("y,2\n", 700));
  FileReader reader(reading, *input, {.threads = 4, .block_bytes = 100});
  EXPECT_THAT(
      [&] {
        while (reader.next()) continue;
      },
      testing::ThrowsMessage<DataError>(testing::HasSubstr("row 701, line 702, column 'b'")));
}

TEST(FileReader, BatchesStaySmallWhenRowsAreWiderThanTheirText) {
  Lines columns;
  for (int i = 0; i < 100; ++i) columns.push_back(fmt::format("k{} 'decimal(9,2)', required: false", i));
  const auto reading = reading_of("ndjson", columns);
  const auto input = store::memory_input("data", repeated("{}\n", 30'000));
  FileReader reader(reading, *input, {.block_bytes = 80'000});
  int64_t next_row = 1;
  while (const auto batch = reader.next()) {
    EXPECT_LT(batch->memory_bytes, 5U << 20);
    EXPECT_EQ(batch->first_row, next_row);
    next_row += static_cast<int64_t>(batch->size);
  }
  EXPECT_EQ(next_row, 30'001);
}

TEST(FileReader, PassesOnWhatTheInputThrows) {
  struct Shrinking : store::Input {
    const std::string& path() const override { return name; }
    uint64_t size() const override { return 1 << 30; }
    size_t read_at(uint64_t offset, std::span<char> buffer) const override {
      EXPECT_EQ(offset % store::kReadAlignment + buffer.size() % store::kReadAlignment, 0U);
      if (offset > 1 << 20) throw store::FileChanged("shrank");
      std::ranges::fill(buffer, '\n');
      return buffer.size();
    }
    std::string name;
  } input;
  const auto reading = reading_of("ndjson", {"v integer"});
  EXPECT_THROW(FileReader(reading, input, {.block_bytes = 100'000}).next(), store::FileChanged);
}

TEST(FileReader, ReadsChanges) {
  const auto reading = reading_of("csv", {"id integer, required: false", "seq integer", "n integer"},
                                  "write_mode: cdc\ncdc: {keys: [id], operation_column: op, sequence_by: seq, "
                                  "operations: {insert: [c], update: [u], delete: [d]}}");
  EXPECT_THAT(read_all(reading, "op,id,seq,n\nc,1,1,5\nx,1,2,5\nd,1,3,junk\nu,,4,5\nd,1,,\nu,1,6,\nu,1,7,8\n"),
              ElementsAre("I|1|1|5", "D|1|3|NULL", "U|1|7|8", Refused("'x' is not a listed operation"),
                          Refused("column 'id'"), Refused("column 'seq'"), Refused("column 'n'")));
  EXPECT_EQ(read_all(reading, "op,id,seq\nd,1,1\n"), Lines{"D|1|1|NULL"});
  EXPECT_THAT(read_all(reading, "id,seq,n\n"), ElementsAre(Refused("'op'")));
}

}  // namespace
}  // namespace filedge::rows
