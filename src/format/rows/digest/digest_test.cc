#include "format/rows/digest/digest.h"

#include <gtest/gtest.h>

#include "format/rows/digest/normal_json.h"

namespace filedge::rows {
namespace {

using pipeline::TypeId;

std::string bytes(const Stored& value, pipeline::ColumnType type, bool is_rewritten = false) {
  std::string scratch;
  return std::string(canonical_bytes(value, {"c", type, is_rewritten}, scratch));
}

std::string bytes(const char* text, pipeline::ColumnType type, bool is_rewritten = false) {
  return bytes(Stored::of_text(text), type, is_rewritten);
}

TEST(CanonicalBytes, AWiderColumnGivesTheSame) {
  const std::string twelve = bytes(Stored{Stored::Kind::kInteger, 12}, {TypeId::kInteger});
  EXPECT_EQ(twelve, std::string("\x0C\0\0\0\0\0\0\0", 8));
  for (const char* text : {"12", "12.000", "1.2E+1"}) EXPECT_EQ(bytes(text, {TypeId::kInteger}), twelve) << text;
  EXPECT_EQ(bytes(Stored{.kind = Stored::Kind::kReal, .real = 12}, {TypeId::kInteger}), twelve);
  EXPECT_EQ(bytes("0.1200", {TypeId::kDecimal, 9, 2}), twelve + std::string(8, '\0'));
  EXPECT_EQ(bytes("1970-01-13 00:00:00", {TypeId::kDate}), twelve);
  EXPECT_EQ(bytes("0E-18", {TypeId::kDecimal, 38, 38}), std::string(16, '\0'));
}

TEST(CanonicalBytes, WhatTheTypeCannotHoldDiffersFromAllThatItCan) {
  for (const char* text : {"12.5", "twelve", "", "9223372036854775808", "1e"})
    EXPECT_GT(bytes(text, {TypeId::kInteger}).size(), 16U) << text;
  EXPECT_GT(bytes("0.121", {TypeId::kDecimal, 9, 2}).size(), 16U);
  EXPECT_GT(bytes("1970-01-13 00:00:01", {TypeId::kDate}).size(), 16U);
  EXPECT_NE(bytes(Stored{.kind = Stored::Kind::kForeign, .text = "a"}, {}), "a");
}

TEST(CanonicalBytes, TheSignOfZeroCountsWhereTheTableKeepsIt) {
  EXPECT_NE(bytes("-0", {TypeId::kFloat}), bytes("0", {TypeId::kFloat}));
  EXPECT_EQ(bytes("-0", {TypeId::kFloat}, true), bytes("0", {TypeId::kFloat}));
  EXPECT_EQ(bytes("-nan", {TypeId::kFloat}), bytes("NaN", {TypeId::kFloat}));
}

TEST(NormalJson, SortsKeysKeepsTheLastOfTwoAndSpellsNumbersOnce) {
  EXPECT_EQ(normal_json(R"( {"b": 1, "a": [1.50, -0.0, 1e999, true, null], "b": "\u00e9\"\n"} )"),
            "{\"a\":[15e-1,0,1e999,true,null],\"b\":\"é\\\"\n\"}");
  EXPECT_EQ(normal_json("100"), "1e2");
  EXPECT_EQ(normal_json("{broken"), "{broken");
}

}  // namespace
}  // namespace filedge::rows
