#include "format/rows/testing/read_all.h"

namespace filedge::rows {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

// A pipeline that keeps what each good File teaches.
struct Feed {
  Lines load(const std::string& bytes, ReadOptions options = {}) {
    options.memory = &memory;
    Lines lines = read_once(reading, bytes, options);
    if (!lines.empty() && lines[0].starts_with("!!")) return lines;
    options.on_bad_row = [](const DataFault&) {};
    options.block_bytes = 16;
    const auto input = store::memory_input("data", bytes);
    FileReader reader(reading, *input, options);
    until_read([&] {
      while (reader.next()) continue;
    });
    for (const auto& [name, value] : reader.learned()) {
      if (!memory.insert_or_assign(name, value).second) changed_facts.push_back(name + "=" + value);
    }
    new_columns = reader.new_columns();
    return lines;
  }

  // Of the one column v.
  Lines values(const Lines& texts, const ReadOptions& options = {}) {
    std::string bytes;
    for (const std::string& text : texts) bytes += fmt::format("{{\"v\":\"{}\"}}\n", text);
    return load(bytes, options);
  }

  pipeline::Reading reading;
  Memory memory;
  Lines new_columns;
  Lines changed_facts;
};

Feed feed_of(const std::string& type) { return {reading_of("ndjson", {"v " + type})}; }

auto refused_whole(const char* words) { return ElementsAre(AllOf(testing::StartsWith("!!"), HasSubstr(words))); }

TEST(Memory, HoldsTheOrderOfDayAndMonth) {
  Feed feed = feed_of("date");
  EXPECT_EQ(feed.values({"03/04/2026", "25/04/2026"}), (Lines{"2026-04-03", "2026-04-25"}));
  EXPECT_THAT(feed.memory, Contains(Pair("date_order:c0", "day_first")));
  EXPECT_THAT(feed.values({"03/04/2026", "04/25/2026"}), refused_whole("date_format"));
  EXPECT_EQ(feed.values({"05.06.2026"}), Lines{"2026-06-05"});
  EXPECT_THAT(feed.values({"04/25/2026", "26/04/2026", "01/02/2026"}),
              ElementsAre("2026-04-26", Refused("another order"), Refused("both orders")));
  EXPECT_EQ(feed.changed_facts, Lines{});
  feed.reading = feed_of("date, date_format: '%m/%d/%Y'").reading;
  EXPECT_EQ(feed.values({"03/04/2026", "04/25/2026"}), (Lines{"2026-03-04", "2026-04-25"}));
  EXPECT_EQ(feed.changed_facts, Lines{"date_order:c0=month_first"});
}

TEST(Memory, HoldsTheDecimalMarkEvenIfItWasTheDefault) {
  for (const char* type : {"float", "'decimal(9,3)'"}) {
    Feed feed = feed_of(type);
    feed.values({"7", "1.250", "12.500"});
    EXPECT_THAT(feed.memory, Contains(Pair("decimal_separator:c0", ".")));
    EXPECT_THAT(feed.values({"1.250", "12.500", "7,5"}), refused_whole("decimal_separator"));
  }
  Feed feed = feed_of("float");
  feed.values({"7,5"});
  EXPECT_EQ(feed.values({"1.250", "2,375"}), (Lines{"1250", "2.375"}));
  EXPECT_THAT(feed.values({"1.250", "0.5"}), refused_whole("decimal_separator"));
  EXPECT_EQ(feed.changed_facts, Lines{});
  feed.reading = feed_of("float, decimal_separator: '.'").reading;
  EXPECT_EQ(feed.values({"1.250"}), Lines{"1.25"});
  EXPECT_EQ(feed.changed_facts, Lines{"decimal_separator:c0=."});

  Feed whole = feed_of("integer");
  EXPECT_EQ(whole.values({"2,375"}), Lines{"2375"});
  EXPECT_EQ(whole.values({"1,000"}), Lines{"1000"});
}

TEST(Memory, HoldsTheCurrency) {
  Feed feed = feed_of("float");
  feed.values({"$5"});
  EXPECT_EQ(feed.values({"$6", "7"}), (Lines{"6", "7"}));
  EXPECT_THAT(feed.values({"6 €"}), refused_whole("earlier Files had '$'"));
}

TEST(Memory, LearnsNothingFromTypedCellsBadValuesOrRedrops) {
  Feed feed = feed_of("'decimal(9,2)'");
  feed.load("{\"v\":1.25}\n");
  feed.values({"12", "n.a.", "1.255"});
  feed.values({"1.5"}, {.is_redrop = true});
  EXPECT_EQ(feed.values({"1.250", "7,5"}), (Lines{"1250.00", "7.50"}));
  EXPECT_EQ(feed.load("{\"v\":1.250}\n"), Lines{"1.25"});
  EXPECT_EQ(feed.values({"7.5"}, {.is_redrop = true}), Lines{"7.50"});
}

TEST(Memory, KeepsTheInputsOfAMergedFileFromChangingEachOther) {
  Feed feed = feed_of("float");
  EXPECT_THAT(feed.values({"1.250", "7,5"}, {.is_merged = true}), refused_whole("decimal_separator"));
  EXPECT_THAT(feed.values({"1.5", "2.5", "1.250", "7,5"}, {.is_merged = true}), refused_whole("decimal_separator"));
  EXPECT_EQ(feed.values({"2,375", "7,5"}, {.is_merged = true}), (Lines{"2.375", "7.5"}));
  EXPECT_EQ(feed.values({"1.250", "7,5"}, {.is_merged = true}), (Lines{"1250", "7.5"}));
}

Feed contacts(const std::string& format) {
  return {reading_of(format, {"id integer", "email string, required: false"})};
}

TEST(Memory, RefusesARename) {
  Feed feed = contacts("csv");
  feed.load("id,email,note\n1,,x\n");
  EXPECT_THAT(feed.load("id,email_address,note\n2,b,x\n"), refused_whole("source: [email, email_address]"));
  EXPECT_THAT(feed.load("id,Post an\n2,b\n"), refused_whole("source: [email, 'Post an']"));
  feed.reading.columns[1].other_sources = {""};
  EXPECT_EQ(feed.load("id,fax\n2,b\n"), Lines{"2|NULL"});
}

TEST(Memory, RefusesARenameAfterBothNamesWereSent) {
  Feed feed = contacts("ndjson");
  feed.load(R"({"id":1,"email":"a","email_address":"a"})");
  EXPECT_THAT(feed.load(R"({"id":2,"email_address":"b"})"), refused_whole("source: [email, email_address]"));
}

TEST(Memory, AdvisesThePathInsideARenamedObject) {
  Feed feed{reading_of("ndjson", {"id integer", "c.email string, required: false"})};
  feed.load(R"({"id":1,"c":{"email":"a"}})");
  EXPECT_THAT(feed.load(R"({"id":2,"cust":{"email":"b"}})"), refused_whole("source: [c.email, cust.email]"));
}

TEST(Memory, HoldsWhatWasDeclaredOnceItNoLongerIs) {
  Feed numbers = feed_of("float, decimal_separator: ','");
  numbers.values({"1.250"});
  numbers.reading = feed_of("float").reading;
  EXPECT_EQ(numbers.values({"1.250"}), Lines{"1250"});

  Feed dates = feed_of("date, date_format: '%d/%m/%Y'");
  dates.values({"03/04/2026"});
  dates.reading = feed_of("date").reading;
  EXPECT_THAT(dates.values({"04/25/2026"}), refused_whole("date_format"));
}

TEST(Memory, ReportsANewColumnOnce) {
  Feed feed = contacts("csv");
  feed.load("id,email,note\n1,a,x\n");
  EXPECT_THAT(feed.new_columns, IsEmpty());
  feed.load("id,email,Note,fax\n2,b,x,y\n");
  EXPECT_EQ(feed.new_columns, Lines{"fax"});
  EXPECT_EQ(feed.load("id,fax\n3,y\n"), Lines{"3|NULL"});
  EXPECT_THAT(feed.new_columns, IsEmpty());
}

TEST(Memory, TellsASparseKeyFromARenamedOne) {
  Feed steady = contacts("ndjson");
  steady.load(R"({"id":1,"email":null})");
  EXPECT_THAT(steady.load(R"({"id":2,"contact":"b"})"), refused_whole("[email, contact]"));
  EXPECT_THAT(steady.load("{\"id\":2,\"email\":\"b\"}\n{\"id\":3,\"mail\":\"c\"}"), refused_whole("[email, mail]"));

  Feed sparse = contacts("ndjson");
  sparse.load("{\"id\":1,\"email\":\"a\"}\n{\"id\":2}");
  EXPECT_EQ(sparse.load(R"({"id":3,"gift":true})"), Lines{"3|NULL"});
  EXPECT_THAT(sparse.load(R"({"id":4,"emailAddress":"d"})"), refused_whole("[email, emailAddress]"));
}

TEST(Memory, StaysBoundedAndHoldsNoKeys) {
  Feed feed = contacts("ndjson");
  for (int file = 0; file < 4; ++file) {
    std::string bytes = R"({"id":1,"email":"a")";
    for (int key = 0; key < 900; ++key) bytes += fmt::format(R"(,"user{}x{}":1)", file, key);
    feed.load(bytes + "}");
  }
  EXPECT_EQ(feed.memory.size(), 2'002U);
  EXPECT_THAT(feed.memory, Not(Contains(testing::Key(HasSubstr("user")))));
  EXPECT_EQ(feed.load(R"({"id":2,"user9":1})"), Lines{"2|NULL"});
}

TEST(Memory, IsNotNeededToRefuseAFileWithoutADeclaredColumn) {
  Feed feed = feed_of("string, required: false");
  EXPECT_THAT(feed.load(R"({"error":"rate limited"})"), refused_whole("any other declared column"));
  EXPECT_THAT(feed.load("{}\nnot JSON\n"), refused_whole("any other declared column"));
  EXPECT_EQ(feed.load("{}\n{\"v\":null}"), (Lines{"NULL", "NULL"}));
  EXPECT_THAT(feed.load(""), IsEmpty());
}

}  // namespace
}  // namespace filedge::rows
