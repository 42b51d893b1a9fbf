#include "format/rows/testing/read_all.h"

namespace filedge::rows {
namespace {

using testing::ElementsAre;

// The line comes after others of its shape, so it meets the shortcut in large blocks and the parser in small ones.
std::string value_of(const std::string& json, const std::string& type = "string") {
  const Lines lines =
      read_all(reading_of("ndjson", {"v " + type + ", required: false"}), "{\"v\":null}\n{\"v\":" + json + "}\n");
  return lines.size() == 2 ? lines[1] : "wrong count";
}

TEST(Ndjson, StringsTakeAnyValue) {
  EXPECT_EQ(value_of("1.50e+3"), "1.50e+3");
  EXPECT_EQ(value_of("123456789012345678901234567890"), "123456789012345678901234567890");
  EXPECT_EQ(value_of("false"), "false");
  EXPECT_EQ(value_of(R"("")"), "");
  EXPECT_EQ(value_of(R"("a\"\\\n\u00e9\ud83d\ude00")"), "a\"\\\né😀");
  EXPECT_EQ(value_of(R"({ "a" : [1.0, "b \" c" , {}] } )"), R"({"a":[1.0,"b \" c",{}]})");
}

TEST(Ndjson, JsonColumnsKeepTheKind) {
  EXPECT_EQ(value_of(R"(" [1] ")", "json"), R"(" [1] ")");
  EXPECT_EQ(value_of(R"("a\n\u0001")", "json"), R"("a\n\u0001")");
  EXPECT_EQ(value_of("[ ]", "json"), "[]");
  EXPECT_EQ(value_of("true", "json"), "true");
}

TEST(Ndjson, RefusesWhatIsNotText) {
  EXPECT_THAT(value_of(R"("a\u0000")"), Refused("NUL"));
  EXPECT_THAT(value_of(R"("\ud83d")"), Refused("half of a character"));
  EXPECT_THAT(value_of("\"\xE9\""), Refused("encoding"));
  EXPECT_THAT(value_of(R"(1,"v":2)"), Refused("twice"));
}

TEST(Ndjson, UndeclaredPartsMustBeValid) {
  const auto reading = reading_of("ndjson", {"id integer"});
  for (const std::string bad :
       {"01",         "1.",    "-",           "+1",        ".5",     "1e",   "nan",      "nul",
        "truex",      "'a'",   "\"\\x\"",     "\"\\u12\"", "\"\t\"", "[1,]", "[1 2]",    "{\"a\"}",
        "{\"a\":1,}", "{1:2}", "{\"\\q\":1}", "[}",        "",       "1}",   "\"a\":1}", "1},{\"a\":1"}) {
    EXPECT_THAT(read_all(reading, "{\"id\":1,\"x\":0}\n{\"id\":2,\"x\":" + bad + "}\n"),
                ElementsAre("1", Refused("row 2, line 2")))
        << bad;
  }
  EXPECT_EQ(read_all(reading, R"({"id":1,"x":[1e999,"\ud83d"],"x":0})"), Lines{"1"});
}

TEST(Ndjson, EachLineIsOneObject) {
  const auto reading = reading_of("ndjson", {"id integer"});
  EXPECT_EQ(read_all(reading, "\n {\"id\" : 1} \r\n \r{\"\\u0069d\":2}\n\uFEFF{\"id\":3}"), (Lines{"1", "2", "3"}));
  EXPECT_THAT(read_all(reading, "{\"id\":1}\n[{\"id\":2}]\n"), ElementsAre("1", Refused("one object per line")));
  EXPECT_THAT(read_all(reading, "{\"id\":1}\n{\"id\":2},\n{\"id\":3"),
              ElementsAre("1", Refused("line 2"), Refused("cut short")));
}

Lines records(const std::string& bytes, std::string_view settings = "") {
  return read_all(reading_of("ndjson", {"id integer", "v string, required: false"}, settings), bytes);
}

TEST(Ndjson, ObjectsMayFollowInAnyLayout) {
  const std::string a = R"({"id":1,"v":"}{\"],\\"})";
  const std::string b = "{\r\n  \"id\": 2,\r\n  \"v\": [\n{\"x\": 1}\n]\r\n}";
  const Lines both = {R"(1|}{"],\)", R"(2|[{"x":1}])"};
  for (const char* layout :
       {"[{0},{1}]", "\uFEFF [\n{0} ,\n{1}\n]\n\x1A", "{0}{1}", "[{0}]\n[]\uFEFF[{1}]", "{0} {1}\n"}) {
    EXPECT_EQ(records(fmt::format(fmt::runtime(layout), a, b)), both) << layout;
  }
  EXPECT_EQ(records(b + "\n" + a + b), (Lines{both[1], both[0], both[1]}));
  EXPECT_EQ(records(a + "\n" + a + "\uFEFF" + a + " " + a + "\n" + a), Lines(5, both[0]));
  for (const char* none : {"[]", " [\n]\n"}) EXPECT_EQ(records(none), Lines{});
}

TEST(Ndjson, ABadItemIsABadRowOnItsOwnLine) {
  EXPECT_THAT(
      records("[\n{\"id\":1},\r\n{\n\"id\":\"x\"\n},\nnull, {\"id\":3,},\n{\"id\":4}]"),
      ElementsAre("1|NULL", "4|NULL", Refused("row 2, line 3"), Refused("row 3, line 6"), Refused("row 4, line 6")));
}

TEST(Ndjson, AnArrayMustBeWhole) {
  const std::string whole = "[{\"id\":1},\n{\"id\":2,\"v\":\"a\"}]";
  for (size_t size = 2; size < whole.size(); ++size) {
    EXPECT_THAT(records(whole.substr(0, size)), ElementsAre(Refused("cut short"))) << size;
  }
  for (const char* bad :
       {"[{\"id\":1}\n{\"id\":2}]", "[{\"id\":1},\n]", "[{\"id\":1}]\nx", "[{\"id\":1},\n{\"v\":\"a\nb\"}]"}) {
    EXPECT_THAT(records(bad), ElementsAre(Refused("!! line 2"))) << bad;
  }
}

TEST(Ndjson, ADamagedFirstLineTakesNoOthersWithIt) {
  for (const std::string first : {"{\"id\":", "{\"id\":1,\"v\":\"a", "{", "[INFO] started"}) {
    EXPECT_THAT(records(first + "\n{\"id\":2}\n"), ElementsAre("2|NULL", Refused("row 1, line 1"))) << first;
  }
}

TEST(Ndjson, TheTrailerIsTheLastRecord) {
  const char* trailer = "trailer: {match: '\"count\"'}";
  for (const char* layout : {"{0}\n{0}\n{1}\n", "[{0},{0},{1}]", "{0}\n{0}{1}"}) {
    EXPECT_EQ(records(fmt::format(fmt::runtime(layout), "{\"id\":1}", "{\"count\":2}"), trailer), Lines(2, "1|NULL"));
    EXPECT_THAT(records(fmt::format(fmt::runtime(layout), "{\"id\":1}", "{\"id\":2}"), trailer),
                ElementsAre(Refused("cut short")));
  }
}

TEST(Ndjson, TheLiteralKeyOutranksThePath) {
  const auto reading = reading_of("ndjson", {"a.b integer, required: false", "x.y.z integer, required: false"});
  const std::string lines = R"({"a":{"b":1},"a.b":2,"x":{"y.z":3}}
{"a.b":null,"a":{"b":1},"x":{"y":{"z":4}}}
{"a":{"b":5},"x":7}
)";
  EXPECT_EQ(read_all(reading, lines + lines), (Lines{"2|3", "NULL|4", "5|NULL", "2|3", "NULL|4", "5|NULL"}));
}

TEST(Ndjson, AnObjectAndItsPartCanBothBeColumns) {
  const auto reading = reading_of("ndjson", {"a json", "a.b integer", "a.b string"});
  EXPECT_EQ(read_all(reading, "{\"a\":{\"b\": 1}}\n{\"a\":{\"b\": 2}}"), (Lines{"{\"b\":1}|1|1", "{\"b\":2}|2|2"}));
}

TEST(Ndjson, KeysMatchExactlyThenLoosely) {
  const auto reading = reading_of("ndjson", {"user_id integer, required: false", "at.zip string, required: false"});
  const std::string lines = R"({"userId":1,"At":{"ZIP":"a"}}
{"USER ID":9,"UserId":9,"user_id":2,"at":{"zip":"b"},"AT":{"zip":"x"}}
{"user_id":3,"userId":9}
{"_user_id":9}
)";
  EXPECT_EQ(read_all(reading, lines + lines),
            (Lines{"1|a", "2|b", "3|NULL", "NULL|NULL", "1|a", "2|b", "3|NULL", "NULL|NULL"}));
  EXPECT_THAT(read_all(reading, R"({"userId":1,"UserID":2})"), ElementsAre(Refused("spell the key exactly")));

  const auto twins = reading_of("ndjson", {"e string, required: false", "E string, required: false"});
  EXPECT_EQ(read_all(twins, R"({"E":1})"), Lines{"NULL|1"});
  EXPECT_THAT(read_all(twins, R"({"e_":1})"), ElementsAre(Refused("spell the key exactly")));
}

TEST(Ndjson, TheFirstSourceThatARecordHasCounts) {
  auto reading = reading_of("ndjson", {"email string, required: false"});
  reading.columns[0].other_sources = {"contact.mail", "Email"};
  const std::string lines = R"({"contact":{"mail":"b"},"email":"a"}
{"contact":{"mail":"b"},"Email":"c"}
{"email":null,"Email":"c"}
{"EMAIL":"d"}
)";
  EXPECT_EQ(read_all(reading, lines + lines), (Lines{"a", "b", "NULL", "d", "a", "b", "NULL", "d"}));
}

TEST(Ndjson, NanMattersOnlyWhereItIsLoaded) {
  EXPECT_EQ(read_all(reading_of("ndjson", {"id integer"}), R"({"a":NaN,"id":1,"b":[{"c":-Infinity}, Infinity]})"),
            Lines{"1"});
  EXPECT_THAT(value_of("-Infinity", "float"), testing::StartsWith("-"));
  EXPECT_THAT(value_of("NaN"), Refused("null_values"));
  EXPECT_THAT(value_of("[NaN]", "json"), Refused("valid JSON"));
  EXPECT_EQ(read_all(reading_of("ndjson", {"v string, required: false"}, "null_values: [NaN]"), R"({"v":NaN})"),
            Lines{"NULL"});
}

TEST(Ndjson, NestingHasALimit) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(value_of(nested(1'023), "json"), nested(1'023));
  EXPECT_THAT(value_of(nested(1'024), "json"), Refused("1,024"));
}

}  // namespace
}  // namespace filedge::rows
