#include "format/rows/testing/read_all.h"

namespace filedge::rows {
namespace {

using testing::ElementsAre;

Lines fixed(const std::string& bytes, std::string_view settings = "") {
  const Lines columns = {"n integer, start: 8, width: 3, required: false", "town string, start: 2, width: 5"};
  return read_all(reading_of("fixed_width", columns, settings), bytes);
}

TEST(FixedWidth, CountsCharactersAndTrims) {
  EXPECT_EQ(fixed("-Łódź -012 rest\r\n\n  \n- 007 -   \n"), (Lines{"12|Łódź", "NULL|007"}));
}

TEST(FixedWidth, CountsBytesAsTheFileHadThem) {
  EXPECT_EQ(fixed("-Zoë -  1\n", "fixed_width: {unit: bytes}"), Lines{"1|Zoë"});
  EXPECT_EQ(fixed("-Zo\xEB  -  1\n", "fixed_width: {unit: bytes}\nencoding: latin_1"), Lines{"1|Zoë"});
  EXPECT_EQ(fixed("-\x93\x8C\x8B\x9E -  1\n", "fixed_width: {unit: bytes}\nencoding: shift_jis"), Lines{"1|東京"});
  EXPECT_THAT(fixed("-abcdé  1\n", "fixed_width: {unit: bytes}"), ElementsAre(Refused("across the edge")));
  EXPECT_THAT(fixed("-Zoë -  1\n"), ElementsAre(Refused("unit: bytes")));
}

TEST(FixedWidth, ShortLinesLoadOnlyIfNoValueIsCut) {
  EXPECT_THAT(fixed("-ab\n-abcde-\n-\n-abcde-12\n"),
              ElementsAre("NULL|ab", "NULL|abcde", Refused("before this column"), Refused("inside this column")));
}

TEST(FixedWidth, SkipsHeadAndFoot) {
  EXPECT_THAT(fixed("H\n\n-a\n-b    -  x\nT\n\nT\n\n", "fixed_width: {skip_rows: 2, skip_footer: 2}"),
              ElementsAre("NULL|a", Refused("row 2, line 4")));
}

Lines people(const std::string& bytes, const std::string& settings = "") {
  const Lines columns = {"id string, start: 1, width: 5", "name string, start: 6, width: 5, required: false"};
  return read_all(reading_of("fixed_width", columns, settings), bytes);
}

TEST(FixedWidth, AHeadThatComesAgainIsNoRow) {
  const Lines both = {"00001|ALICE", "00002|BOB"};
  EXPECT_EQ(people("List\r\nID   NAME\r\n00001ALICE\r\n\uFEFFList\r\nID   NAME\r\n00002BOB\r\n",
                   "fixed_width: {skip_rows: 2}"),
            both);
  EXPECT_EQ(people("ID   NAME 00001ALICEID   NAME 00002BOB  ", "fixed_width: {skip_rows: 1, record_length: 10}"), both);
}

TEST(FixedWidth, RecordsWithoutLineEndsNeedTheirLength) {
  const std::string run_on = "00001ALICE00002ZOË  00003CAROL";
  const Lines all = {"00001|ALICE", "00002|ZOË", "00003|CAROL"};
  for (const char* end : {"", "\n", "\r\n\x1A"}) {
    EXPECT_THAT(people(run_on + end), ElementsAre(Refused("record_length")));
    EXPECT_THAT(people(run_on + end, "fixed_width: {skip_rows: 1}"), ElementsAre(Refused("record_length")));
    EXPECT_EQ(people(run_on + end, "fixed_width: {record_length: 10}"), all);
  }
  EXPECT_EQ(people(run_on, "fixed_width: {record_length: 10, skip_rows: 1, skip_footer: 1}"), Lines{all[1]});
  EXPECT_EQ(people("00001ZOË 00002BOB  ", "fixed_width: {record_length: 10, unit: bytes}"),
            (Lines{"00001|ZOË", "00002|BOB"}));
  EXPECT_THAT(people(run_on, "fixed_width: {record_length: 11}"),
              ElementsAre(Refused("!! line 3: '003CAROL' is shorter")));
  EXPECT_THAT(people(run_on + "\n" + run_on + "\n", "fixed_width: {record_length: 10}"),
              ElementsAre(Refused("line end")));
  EXPECT_THAT(people(run_on + "\nEND\n", "fixed_width: {skip_footer: 1}"), ElementsAre(Refused("record_length")));
  EXPECT_THAT(people("HEAD\n" + run_on, "fixed_width: {record_length: 10, skip_rows: 1}"),
              ElementsAre(Refused("longer than the record_length")));
  EXPECT_THROW(people("", "fixed_width: {record_length: 9}"), ConfigError);
}

TEST(FixedWidth, OneRecordMayHaveMoreThanIsDeclared) {
  EXPECT_EQ(people("00001ALICE of London  \n"), Lines{"00001|ALICE"});
  EXPECT_EQ(people("00001ALICE      "), Lines{"00001|ALICE"});
  EXPECT_EQ(people("00001ALICE of London", "fixed_width: {record_length: 20}"), Lines{"00001|ALICE"});
}

TEST(FixedWidth, LineEndsCountAlsoWithARecordLength) {
  for (const char* length : {"10", "12"}) {
    EXPECT_EQ(people("00001ALICE\r\n\uFEFF00002BOB\r\n", fmt::format("fixed_width: {{record_length: {}}}", length)),
              (Lines{"00001|ALICE", "00002|BOB"}));
  }
}

TEST(FixedWidth, EbcdicHasItsOwnLineEnd) {
  const std::string first = "\xF0\xF0\xF0\xF0\xF1\xC1\xD5\xD5\x40\x40";
  const std::string second = "\xF0\xF0\xF0\xF0\xF2\xC2\xD6\x40\x40\x40";
  const Lines both = {"00001|ANN", "00002|BO"};
  for (const char* end : {"\x15", "\x25", "\x0D\x15"})
    EXPECT_EQ(people(first + end + second + end, "encoding: cp037"), both);
  // The same bytes, in a packed number that is not declared.
  EXPECT_EQ(people(first + "\x01\x15\x0D" + second + "\x01\x25\x0C",
                   "encoding: cp500\nfixed_width: {record_length: 13, unit: bytes}"),
            both);
}

TEST(FixedWidth, TotalsAreRefusedAndATrailerIsRequired) {
  for (const char* last : {"TRAILER0001", "TOTAL    12", "Grand Total  5", "TRL000001"}) {
    EXPECT_THAT(people(fmt::format("00001ALICE\n{}\n", last)), ElementsAre("00001|ALICE", Refused("skip_footer: 1")));
  }
  EXPECT_EQ(people("00001ALICE\nTotal Energies\n"), (Lines{"00001|ALICE", "Total|Ener"}));
  const std::string trailer = "trailer: {match: '^TRL\\d+'}\n";
  EXPECT_EQ(people("00001ALICE\nTRL1\n\n", trailer), Lines{"00001|ALICE"});
  EXPECT_EQ(people("00001ALICETRL1", trailer + "fixed_width: {record_length: 10}"), Lines{"00001|ALICE"});
  EXPECT_THAT(people("00001ALICE\n00002BOB\n", trailer), ElementsAre(Refused("!! line 2: '00002BOB' comes last")));
}

}  // namespace
}  // namespace filedge::rows
