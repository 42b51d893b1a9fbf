#include "source/queue/truncation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>

namespace filedge::queue {
namespace {

// A log has a character for each offset: a message's epoch, '.' for no message, or '_' for one that retention took.
std::optional<int64_t> truncation(std::string_view read, std::string_view now, int* looks = nullptr) {
  const auto last = read.find_last_not_of('.');
  const Reach reach{
      {static_cast<int64_t>(last), read[last] - '0'}, std::ssize(read), std::ranges::count(now, '_'), std::ssize(now)};
  const auto found = find_truncations({{7, reach}}, [&](const std::map<int32_t, int64_t>& places) {
    if (looks != nullptr) ++*looks;
    EXPECT_GE(places.at(7), reach.log_start);
    EXPECT_LT(places.at(7), reach.log_end);
    std::map<int32_t, MessageId> first;
    const size_t at = now.find_first_not_of('.', places.at(7));
    if (at != std::string_view::npos) first[7] = {static_cast<int64_t>(at), now[at] - '0'};
    return first;
  });
  return found.empty() ? std::nullopt : std::optional(found.at(7));
}

TEST(Truncation, AnIntactLogTakesOneLook) {
  int looks = 0;
  EXPECT_EQ(truncation("0011", "0011222", &looks), std::nullopt);
  EXPECT_EQ(looks, 1);
}

TEST(Truncation, MarkersCompactionAndRetentionAreNone) {
  for (const char* now : {"0011..", "0011..22", ".0....22", "......", "___1..2", "_____.2", "________2"}) {
    EXPECT_EQ(truncation("0011..", now), std::nullopt) << now;
  }
}

TEST(Truncation, IsFoundAtEveryOffsetHoweverFarTheLogHasGrownAgain) {
  const std::string read = "000111122";
  for (int kept = 0; kept < std::ssize(read); ++kept) {
    for (int added = 0; added < 12; ++added) {
      EXPECT_EQ(truncation(read, read.substr(0, kept) + std::string(added, '3')), kept) << kept << " " << added;
    }
  }
}

TEST(Truncation, IsFoundWhereAnOffsetHeldOrHoldsNoMessage) {
  EXPECT_EQ(truncation("000..", "000.11"), 3);
  EXPECT_EQ(truncation("00000", "001..11"), 2);
  EXPECT_EQ(truncation("00000", "___111"), 3);
}

TEST(Truncation, AReplicaWithAnEarlierLeadersMessagesIsNoticed) { EXPECT_EQ(truncation("0002", "00013"), 3); }

}  // namespace
}  // namespace filedge::queue
