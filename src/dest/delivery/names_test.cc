#include "dest/delivery/names.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/time.h"

namespace filedge::delivery {
namespace {

bool is_older(std::string_view left, std::string_view right) {
  return order_by_date(left, right) == std::strong_ordering::less;
}

TEST(Names, DatesOrderThoseThatAreOtherwiseEqual) {
  EXPECT_TRUE(is_older("c_20261231.csv", "c_20270101.csv"));
  EXPECT_TRUE(is_older("c_2026-12-01.csv.GZ", "c_2026_12_02.csv"));
  EXPECT_TRUE(is_older("2026/11/30/c.csv", "2026/12/01/c.csv"));
  EXPECT_TRUE(is_older("c_20261201235959.csv", "c_20261202000000.csv"));
  EXPECT_TRUE(is_older("c 2026-12-01 09.30.csv", "c 2026-12-01 10.00.csv"));
  EXPECT_TRUE(is_older("v7_20261201_1.csv", "v7_20261202_1.csv"));
  EXPECT_FALSE(is_older("c_20261202.csv", "c_20261201.csv"));
}

TEST(Names, OtherNamesHaveNoOrder) {
  EXPECT_FALSE(order_by_date("a_20261201.csv", "b_20261202.csv"));
  EXPECT_FALSE(order_by_date("c_20261201.csv", "c_20261201.csv.gz"));
  EXPECT_FALSE(order_by_date("c_01-12-2026.csv", "c_02-12-2026.csv"));
  EXPECT_FALSE(order_by_date("c_20261301.csv", "c_20261302.csv"));
  EXPECT_FALSE(order_by_date("c_120261201.csv", "c_120261202.csv"));
  EXPECT_FALSE(order_by_date("c_202612011.csv", "c_202612021.csv"));
  EXPECT_FALSE(order_by_date("", "2026"));
}

TEST(Names, AFileThatIsOverAMinuteOlderComesFirst) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> names(12);
    std::vector<Snapshot> files;
    for (std::string& name : names) {
      name = std::to_string(random() % 1000);
      files.push_back({name, static_cast<int64_t>(random() % 300) * kMicrosPerSecond});
    }
    const std::vector<size_t> order = oldest_first(files);
    ASSERT_EQ(std::set(order.begin(), order.end()).size(), files.size());
    for (size_t early = 0; early < order.size(); ++early) {
      for (size_t late = early; late < order.size(); ++late) {
        EXPECT_LE(files[order[early]].modified_micros - files[order[late]].modified_micros, 60 * kMicrosPerSecond);
      }
    }
  }
}

}  // namespace
}  // namespace filedge::delivery
