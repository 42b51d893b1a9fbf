#include <gmock/gmock.h>

#include <random>

#include "format/schema/avro/avro_schema.h"
#include "format/schema/decoder.h"

namespace filedge::schema::avro {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// The JSON, or the complaint.
std::string decoded(const std::string& schema, const std::string& bytes, const std::vector<Dependency>& others = {}) {
  try {
    std::string out;
    decode(parse_schema(schema, others), bytes, out);
    return out;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string logical(const std::string& type, const std::string& name, const std::string& more = "") {
  return R"({"name":"n","type":")" + type + R"(","logicalType":")" + name + '"' + more + "}";
}

constexpr const char* kChain = R"({"type":"record","name":"L","fields":[{"name":"n","type":["null","L"]}]})";

TEST(Avro, ReadsBlocksThatGiveTheirSize) {
  EXPECT_EQ(decoded(R"({"type":"array","items":"long"})", "\x03\x04\x06\x36\x02\x01\x00"s), "[3,27,-1]");
}

TEST(Avro, LogicalTypesThatFastavroLacks) {
  EXPECT_EQ(decoded(logical("long", "timestamp-nanos"), "\x01"), R"("1969-12-31T23:59:59.999999999+00:00")");
  EXPECT_EQ(decoded(logical("long", "local-timestamp-nanos"), "\x02"), R"("1970-01-01T00:00:00.000000001")");
  EXPECT_EQ(decoded(logical("bytes", "big-decimal"), "\x08\x04\xfe\xd4\x08"), "-0.0300");
  EXPECT_EQ(decoded(logical("bytes", "big-decimal"), "\x06\x02\x07\x03"), "700");
  EXPECT_EQ(decoded(logical("fixed", "uuid", R"(,"size":16)"), "0123456789abcdef"),
            R"("30313233-3435-3637-3839-616263646566")");
  EXPECT_EQ(decoded(logical("fixed", "duration", R"(,"size":12)"), "\1\0\0\0\2\0\0\0\0\1\0\0"s),
            R"({"months":1,"days":2,"milliseconds":256})");
}

TEST(Avro, WhatALogicalTypeCannotSpellKeepsItsPlainForm) {
  EXPECT_EQ(decoded(logical("long", "timestamp-millis"), "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"),
            "9223372036854775807");
  EXPECT_EQ(decoded(logical("int", "time-millis"), "\x01"), "-1");
  EXPECT_EQ(decoded(logical("long", "date"), "\x02"), "1");
  EXPECT_EQ(decoded(logical("bytes", "decimal", R"(,"precision":2,"scale":3)"), "\x02\x01"), R"("AQ==")");
}

TEST(Avro, RefusesDamagedValues) {
  EXPECT_THAT(decoded(R"("string")",
                      "\x08"
                      "ab"),
              HasSubstr("ends too soon"));
  EXPECT_THAT(decoded(R"("string")", "\x01"), HasSubstr("ends too soon"));
  EXPECT_THAT(decoded(R"("string")", "\x02\xff"), HasSubstr("not UTF-8"));
  EXPECT_THAT(decoded(R"("boolean")", "\x02"), HasSubstr("neither 0 nor 1"));
  EXPECT_THAT(decoded(R"("int")", "\x80\x80\x80\x80\x10"), HasSubstr("over 32 bits"));
  EXPECT_THAT(decoded(R"("long")", std::string(10, '\xff')), HasSubstr("over 64 bits"));
  EXPECT_THAT(decoded(R"(["null","int"])", "\x04"), HasSubstr("union branch"));
}

TEST(Avro, BoundsWhatFewBytesCanAskFor) {
  const std::string wide = R"({"type":"record","name":"W","fields":[{"type":"null","name":")" + std::string(9000, 'x');
  EXPECT_THAT(decoded(R"({"type":"array","items":)" + wide + R"("}]}})", "\xfe\xff\xff\xff\xff\x7f\x00"s),
              HasSubstr("limit of 60 MiB"));
  EXPECT_THAT(decoded(kChain, std::string(5000, '\x02')), HasSubstr("limit of 1,000"));
  EXPECT_THAT(decoded(std::string(100'000, '['), ""), HasSubstr("nested too deeply"));
}

TEST(Avro, ResolvesNamesInTheirNamespaceAndInDependencies) {
  const Dependency money{"a.M", R"({"type":"enum","name":"M","namespace":"a","symbols":["X"]})"};
  const auto holder = [](const std::string& name) {
    return R"({"type":"record","name":")" + name + R"(","fields":[{"name":"m","type":"M"}]})";
  };
  EXPECT_EQ(decoded(holder("a.R"), "\0"s, {money}), R"({"m":"X"})");
  EXPECT_THAT(decoded(holder("b.R"), "\0"s, {money}), HasSubstr("'M' is not defined"));
}

TEST(Avro, RandomBytesGiveValidJsonOrAreRefused) {
  const AvroSchema schema = parse_schema(R"({"type":"record","name":"R","fields":[{"name":"v","type":[
      "R", "string", "float", {"type":"map","values":"R"}, {"type":"array","items":"boolean"},
      {"type":"bytes","logicalType":"big-decimal"}, {"type":"long","logicalType":"timestamp-millis"}]}]})");
  const auto json = json_decoder();
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string bytes(random() % 8, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 4 == 0 ? random() : random() % 7 * 2);
    std::string out;
    try {
      decode(schema, bytes, out);
    } catch (const BadMessage&) {
      continue;
    }
    std::string again;
    json->decode({out}, again);
    ASSERT_EQ(again, out);
    ++accepted;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace filedge::schema::avro
