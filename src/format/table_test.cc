#include "format/table.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "format/csv/csv.h"
#include "format/ndjson/ndjson.h"

namespace filedge::format {
namespace {

using Lines = std::vector<std::string>;

// The names, then each row after its line number.
Lines read_undeclared(const Format* format, std::string bytes) {
  const pipeline::Reading reading{.format = format};
  const auto input = store::memory_input("data", std::move(bytes));
  const auto table = open_table({.reading = reading, .input = *input, .block_bytes = 5});
  Lines lines = {join(table->column_names(), "|")};
  for_each_block(*table, [&](CellBlock& block, int64_t lines_before) {
    for (size_t row = 0; row < block.rows(); ++row) {
      std::string& line = lines.emplace_back(std::to_string(lines_before + block.line(row)));
      for (size_t column = 0; column < block.width(); ++column) line += "|" + text_of(block.at(row, column));
    }
    return true;
  });
  return lines;
}

TEST(UndeclaredColumns, CsvIsKnownByItsShape) {
  EXPECT_EQ(read_undeclared(&kCsv, "Sales, by tank\n\ntank;level\nA;1,5\nB;2,5\n"),
            (Lines{"tank|level", "4|A|1,5", "5|B|2,5"}));
  EXPECT_EQ(read_undeclared(&kCsv, "Report,,\na,b,c\n1,,\n2,,x\n"), (Lines{"a|b|c", "3|1||", "4|2||x"}));
  EXPECT_EQ(read_undeclared(&kCsv, "name\nx;y\nz\n"), (Lines{"name", "2|x;y", "3|z"}));
  EXPECT_EQ(read_undeclared(&kCsv, ""), Lines{""});
}

TEST(UndeclaredColumns, IncludeUnnamedAndRepeatedOnes) {
  EXPECT_EQ(read_undeclared(&kCsv, ",a,a,,\n0,1,2,,\n1,3,4,5,\n"), (Lines{"|a|a|", "2|0|1|2|", "3|1|3|4|5"}));
}

TEST(DeclaredColumns, NoneOfTheirSourcesIsUndeclared) {
  const std::vector<pipeline::Column> columns = {
      {.source = "a", .other_sources = {"b"}}, {.source = "c.d", .required = false}, {.source = "day"}};
  const auto undeclared = [&](const Format* format, std::string bytes) {
    const pipeline::Reading reading{.format = format, .columns = columns};
    const auto input = store::memory_input("data", std::move(bytes));
    const auto table = open_table({.reading = reading, .input = *input, .in_folders = {false, true, true}});
    for_each_block(*table, [](CellBlock& block, int64_t) {
      EXPECT_EQ(block.at(0, 2).kind, CellKind::kAbsent);
      return true;
    });
    EXPECT_EQ(table->warnings(), Lines{});
    return table->undeclared_columns();
  };
  EXPECT_EQ(undeclared(&kCsv, "B,a,x\n1,2,3\n"), Lines{"x"});
  EXPECT_EQ(undeclared(&kNdjson, R"({"B":1,"a":2,"c":{"e":3},"x":{"y":4}})"), (Lines{"c.e", "x"}));
}

TEST(DeclaredColumns, ARowTakenForTheHeaderIsQuotedOnlyAsAValue) {
  const pipeline::Reading reading{.format = &kCsv, .columns = {{.source = "id"}, {.source = "name"}}};
  for (const char* bytes : {"T1,4000000000000002,Roe\n", "T1,4000000000000002,name\n"}) {
    const auto input = store::memory_input("data", bytes);
    DataFault fault;
    try {
      open_table({.reading = reading, .input = *input});
    } catch (const DataError& error) {
      fault = error.fault();
    }
    EXPECT_TRUE(fault.value.value_or("").starts_with("T1, 4000"));
    fault.value.reset();
    EXPECT_EQ(fault.to_string().find("4000"), std::string::npos);
  }
}

TEST(UndeclaredColumns, NdjsonHasTheKeysInTheOrderFirstSeen) {
  EXPECT_EQ(read_undeclared(&kNdjson, "{\"a.b\":1}\n\n{\"a\":{\"b\":2}}\n"), (Lines{"a.b|a", "1|1|", "3||{\"b\":2}"}));
  EXPECT_EQ(read_undeclared(&kNdjson, "[{\"a\":1},\n{\n\"b\":2}]"), (Lines{"a|b", "1|1|", "2||2"}));
}

}  // namespace
}  // namespace filedge::format
