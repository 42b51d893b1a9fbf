#include "read/contents.h"

#include <gtest/gtest.h>

#include "read/testing/stored_zip.h"

namespace filedge::read {
namespace {

using pipeline::Format;

// From FIPS 180-2.
constexpr std::string_view kHashOfAbc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

TEST(Contents, OneForEachMemberThatLoads) {
  const auto input = store::memory_input("a.zip", stored_zip({{"b.csv", "abc"}, {"a.csv", ""}, {"c.parquet", "abc"}}));
  const std::vector<Content> contents = unpacked_contents(*input, {.format = Format::kCsv});
  ASSERT_EQ(contents.size(), 2);
  EXPECT_EQ(contents[0].name, "a.csv");
  EXPECT_EQ(contents[1].size, 3);
  EXPECT_EQ(contents[1].sha256, kHashOfAbc);
  EXPECT_EQ(unpacked_contents(*input, {.format = Format::kParquet}).at(0).sha256, kHashOfAbc);
  EXPECT_NE(hash_of_start(*input, 3), kHashOfAbc);
}

TEST(Contents, AWorkbookIsNotPacked) {
  const auto input = store::memory_input("a.xlsx", stored_zip({{"_rels/.rels", ""}, {"xl/embeddings/b.xlsx", ""}}));
  EXPECT_TRUE(unpacked_contents(*input, {.format = Format::kExcel}).empty());
}

TEST(Contents, TheStartOfAZipIsThatOfItsOnlyFile) {
  const auto input = store::memory_input("a.zip", stored_zip({{"__MACOSX/._a.csv", "x"}, {"a.csv", "abcd"}}));
  EXPECT_EQ(hash_of_start(*input, 3), kHashOfAbc);
  EXPECT_EQ(hash_of_start(*input, 5), "");
}

}  // namespace
}  // namespace filedge::read
