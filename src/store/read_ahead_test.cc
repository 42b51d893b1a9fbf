#include "store/read_ahead.h"

#include <gtest/gtest.h>

#include <random>

namespace filedge::store {
namespace {

constexpr size_t kMebibyte = 1 << 20;

TEST(ReadAhead, BothHandlersGetEveryByteInOrder) {
  std::mt19937 random(1);
  for (const size_t size : {size_t{0}, size_t{1}, kMebibyte, kMebibyte + 1, 9 * kMebibyte - 1}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    std::string read;
    std::string used;
    read_ahead(
        *memory_input("data", bytes), [&](std::string_view piece) { read += piece; },
        [&](std::string_view piece) { used += piece; });
    EXPECT_TRUE(read == bytes && used == bytes) << size;
  }
}

TEST(ReadAhead, AFailureOnEitherSideEndsBoth) {
  const auto input = memory_input("data", std::string(20 * kMebibyte, 'a'));
  const auto ignore = [](std::string_view) {};
  for (const int failing_piece : {1, 7, 20}) {
    int pieces = 0;
    const auto fail = [&](std::string_view) {
      if (++pieces % failing_piece == 0) throw FileChanged("it shrank");
    };
    EXPECT_THROW(read_ahead(*input, fail, ignore), FileChanged);
    EXPECT_THROW(read_ahead(*input, ignore, fail), FileChanged);
    EXPECT_EQ(pieces, 2 * failing_piece);
  }
}

}  // namespace
}  // namespace filedge::store
