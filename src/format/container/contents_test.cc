#include "format/container/contents.h"

#include <gtest/gtest.h>

#include "base/sha256.h"
#include "format/csv/csv.h"
#include "format/excel/excel.h"
#include "format/parquet/parquet.h"
#include "format/testing/stored_zip.h"

namespace filedge::format {
namespace {

// From FIPS 180-2.
constexpr std::string_view kHashOfAbc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

TEST(Contents, OneForEachMemberThatLoads) {
  const auto input = store::memory_input("a.zip", stored_zip({{"b.csv", "abc"}, {"a.csv", ""}, {"c.parquet", "abc"}}));
  const std::vector<Content> contents = unpacked_contents(*input, {.format = &kCsv});
  ASSERT_EQ(contents.size(), 2);
  EXPECT_EQ(contents[0].name, "a.csv");
  EXPECT_EQ(contents[1].size, 3);
  EXPECT_EQ(contents[1].sha256, kHashOfAbc);
  EXPECT_EQ(unpacked_contents(*input, {.format = &kParquet}).at(0).sha256, kHashOfAbc);
  EXPECT_NE(hash_of_start(*input, 3), kHashOfAbc);
}

TEST(Contents, ALongStartIsHashedInOrder) {
  std::string text;
  for (int line = 0; text.size() < (size_t{4} << 20); ++line) text += std::to_string(line);
  const auto input = store::memory_input("a.csv", text);
  for (const size_t size : {size_t{1} << 20, (size_t{3} << 20) + 1, text.size()}) {
    EXPECT_EQ(hash_of_start(*input, size), sha256_hex(text.substr(0, size))) << size;
  }
}

TEST(Contents, AWorkbookIsNotPacked) {
  const auto input = store::memory_input("a.xlsx", stored_zip({{"_rels/.rels", ""}, {"xl/embeddings/b.xlsx", ""}}));
  EXPECT_TRUE(unpacked_contents(*input, {.format = &kExcel}).empty());
}

TEST(Contents, TheStartOfAZipIsThatOfItsOnlyFile) {
  const auto input = store::memory_input("a.zip", stored_zip({{"__MACOSX/._a.csv", "x"}, {"a.csv", "abcd"}}));
  EXPECT_EQ(hash_of_start(*input, 3), kHashOfAbc);
  EXPECT_EQ(hash_of_start(*input, 5), "");
}

}  // namespace
}  // namespace filedge::format
