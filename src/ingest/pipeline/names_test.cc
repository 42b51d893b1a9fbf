#include "ingest/pipeline/names.h"

#include <gtest/gtest.h>

namespace filedge::pipeline {
namespace {

TEST(UsableName, MakesLowerCaseWords) {
  EXPECT_EQ(usable_name(" Order ID "), "order_id");
  EXPECT_EQ(usable_name("customerID"), "customer_id");
  EXPECT_EQ(usable_name("Größe (m²)"), "grosse_m2");
  EXPECT_EQ(usable_name("Cafe\u0301"), "cafe");
  EXPECT_EQ(usable_name("Margin %"), "margin_pct");
  EXPECT_EQ(usable_name("2024 sales"), "col_2024_sales");
  EXPECT_EQ(usable_name("a\x1B\xFF\nb"), "a_b");
  EXPECT_EQ(usable_name("ガス代"), "ガス代");
}

TEST(DestNames, AreUniqueShortAndNotReserved) {
  DestNames names;
  EXPECT_EQ(names.add("_id"), "id");
  EXPECT_EQ(names.add("ID"), "id_2");
  EXPECT_EQ(names.add("id 2"), "id_2_2");
  EXPECT_EQ(names.add("???"), "col");
  EXPECT_EQ(names.add("xmin"), "xmin_");
  EXPECT_EQ(names.add(std::string(100, 'a')), std::string(57, 'a'));
  EXPECT_EQ(names.add(std::string(101, 'a')), std::string(57, 'a') + "_2");
}

}  // namespace
}  // namespace filedge::pipeline
