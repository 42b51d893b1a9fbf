#include "format/rows/values/value_reader.h"

#include "format/rows/testing/read_all.h"

namespace filedge::rows {
namespace {

using format::Cell;
using format::CellKind;
using testing::Each;
using testing::ElementsAre;

Lines column(const std::string& type, const Lines& values, std::string_view settings = "", char delimiter = '|') {
  std::string bytes = fmt::format("v{}x\n", delimiter);
  for (const std::string& value : values) bytes += value + delimiter + "x\n";
  return read_all(reading_of("csv", {"v " + type}, settings), bytes);
}

void expect_each_refused(const std::string& type, const Lines& values, const char* words) {
  for (const std::string& value : values) EXPECT_THAT(column(type, {value}), ElementsAre(Refused(words))) << value;
}

TEST(Integers, AreExact) {
  EXPECT_EQ(column("integer", {"007", " +5 ", "−4", "3.0", "1e3", "1200e-2", "0e999999999999", "9223372036854775807",
                               "-9223372036854775808"}),
            (Lines{"7", "5", "-4", "3", "1000", "12", "0", "9223372036854775807", "-9223372036854775808"}));
  expect_each_refused("integer", {"3.7", "1.234", "true", "1e-1", "-", ".", "1_000", "0x10", "1 23", "-5-", "$"},
                      "not an integer");
  expect_each_refused("integer", {"9223372036854775808", "-9223372036854775809", "1e19", "1e400"}, "64-bit");
}

TEST(Floats, AreCorrectlyRounded) {
  EXPECT_EQ(
      column("float", {"0.1", "-0.0", ".5", "5.", "9007199254740993", "2.2250738585072011e-308", "-Infinity", "nan"}),
      (Lines{"0.1", "-0", "0.5", "5", "9007199254740992", "2.225073858507201e-308", "-inf", "nan"}));
  expect_each_refused("float", {"1e999"}, "too large");
  expect_each_refused("float", {"1.2.3", "1e", "infinite", "5%%"}, "not a number");
  EXPECT_THAT(read_once(reading_of("csv", {"v float"}), "v\nNaN\ninf\n", {.accepts_nan = false}),
              ElementsAre("inf", Refused("cannot store")));
}

TEST(Decimals, KeepEveryDigit) {
  EXPECT_EQ(column("'decimal(4,2)'", {"99.99", "-.5", "8.5000", "1e1", "0000012"}),
            (Lines{"99.99", "-0.50", "8.50", "10.00", "12.00"}));
  const std::string nines(38, '9');
  EXPECT_THAT(column("'decimal(38,0)'", {nines, nines + "0"}), ElementsAre(nines, Refused("too large")));
  EXPECT_THAT(column("'decimal(38,38)'", {"0.5", "1"}),
              ElementsAre("0.5" + std::string(37, '0'), Refused("too large")));
  expect_each_refused("'decimal(4,2)'", {"100", "-100.00"}, "too large");
  expect_each_refused("'decimal(4,2)'", {"0.001", "1.0000000000000000000000000000000000000000001"}, "more digits");
}

TEST(Numbers, LoadWhenTheColumnHasOneReading) {
  EXPECT_EQ(column("float", {"1.250", "2,375", "7,9"}), (Lines{"1250", "2.375", "7.9"}));
  EXPECT_EQ(column("float", {"1.250", "2,375", "7.9"}), (Lines{"1.25", "2375", "7.9"}));
  EXPECT_EQ(column("float", {"1.250", "1.000.000"}), (Lines{"1250", "1000000"}));
  EXPECT_EQ(column("float", {"1'234.5", "12,34,567.5", "1\u202F234"}), (Lines{"1234.5", "1234567.5", "1234"}));
  EXPECT_EQ(column("float", {"0,250", "1 234,5", "1,5E+3"}), (Lines{"0.25", "1234.5", "1500"}));
  EXPECT_EQ(column("float", {"1.250"}), Lines{"1.25"});
  EXPECT_EQ(column("integer", {"1.250", "3,0"}), (Lines{"1250", "3"}));
  EXPECT_EQ(column("integer", {"1,000", "2,375"}), (Lines{"1000", "2375"}));
  EXPECT_EQ(column("float", {"1.250", "0.5"}, "", ';'), (Lines{"1.25", "0.5"}));
}

TEST(Numbers, AreRefusedWhenItHasTwoOrNone) {
  EXPECT_THAT(column("float", {"2,375", "8"}), ElementsAre("8", Refused("decimal_separator")));
  EXPECT_THAT(column("integer", {"1,000"}), ElementsAre(Refused("decimal_separator")));
  EXPECT_THAT(column("float", {"1.250"}, "", ';'), ElementsAre(Refused("decimal_separator")));
  EXPECT_THAT(column("integer", {"1.000"}, "", ';'), ElementsAre(Refused("decimal_separator")));
  EXPECT_THAT(column("float", {"1.5", "2,5"}), ElementsAre("1.5", Refused("decimal_separator")));
  EXPECT_THAT(read_all(reading_of("csv", {"a float", "b float"}), "a|b\n1,5|2,375\n"),
              ElementsAre(Refused("column 'b'")));
}

TEST(Numbers, ObeyTheDeclaredSeparator) {
  EXPECT_THAT(column("float, decimal_separator: ','", {"1.250", "2,375", "1.5"}),
              ElementsAre("1250", "2.375", Refused("decimal_separator")));
  EXPECT_EQ(column("float", {"1.250", "2,375"}, "decimal_separator: '.'", ';'), (Lines{"1.25", "2375"}));
  EXPECT_EQ(read_all(reading_of("ndjson", {"v float"}, "decimal_separator: ','"), "{\"v\":1.250}\n{\"v\":\"1.250\"}"),
            (Lines{"1.25", "1250"}));
}

TEST(Numbers, HaveOneSignInAnyPlace) {
  for (const char* text : {"(1,875.30)", "( 1875.3 )", "1875.30-", "1,875.3 -", "'-1875.3", "- 1875.30", "=\"-1875.3\"",
                           "1875.3−", "-$1,875.30", "$-1875.3", "($1,875.30)", "$ (1,875.30)", "(1.875,30) €",
                           "1.875,30- EUR", "-R$ 1.875,30", "-1 875,30\u00A0zł", "CHF-1'875.30"}) {
    EXPECT_EQ(column("'decimal(9,2)'", {text}), Lines{"-1875.30"}) << text;
  }
  EXPECT_EQ(column("integer, required: false", {"=\"007\"", "'12", "5+", "(3)", "=\"\""}),
            (Lines{"7", "12", "5", "-3", "NULL"}));
  EXPECT_EQ(column("float", {"(1.250)", "7,5-"}), (Lines{"-1250", "-7.5"}));
  expect_each_refused("float",
                      {"(-5)", "(5", "5)", "((5))", "-5-", "+-5", "5 CR", "5 MIO", "5k", "$5€", "$5%", "()", "=5",
                       "'5'", "1-2", "5,-", "CHF 5.-"},
                      "not a number");
  EXPECT_EQ(column("string", {"=\"007\"", "'-5"}), (Lines{"=\"007\"", "'-5"}));
  EXPECT_EQ(column("date", {"=\"03/04/2026\"", "'25/04/2026"}), (Lines{"2026-04-03", "2026-04-25"}));
}

TEST(Numbers, MayHaveWideDigits) {
  EXPECT_EQ(column("float", {"１２５０．５０", "－１，２５０円", "（３）"}), (Lines{"1250.5", "-1250", "-3"}));
}

TEST(Numbers, MayHaveOneCurrency) {
  EXPECT_EQ(column("float", {"0", "$1,234.50", "$2,000"}), (Lines{"0", "1234.5", "2000"}));
  EXPECT_THAT(column("float", {"$5", "6", "7 €"}), ElementsAre(Refused("two currency signs, '$' and '€'")));
  EXPECT_THAT(column("float, decimal_separator: '.'", {"A$5", "$5"}), ElementsAre(Refused("two currency signs")));
  EXPECT_THAT(column("float", {"1.250 €"}), ElementsAre(Refused("decimal_separator")));
}

TEST(Numbers, ArePercentagesOnlyOnRequest) {
  expect_each_refused("float", {"5%", "-2,5 %"}, "percent: fraction");
  EXPECT_EQ(column("float, percent: fraction", {"7%", "(12.5 %)", "0.5"}), (Lines{"0.07", "-0.125", "0.5"}));
  EXPECT_EQ(column("'decimal(5,1)', percent: number", {"7%", "%2,5"}), (Lines{"7.0", "2.5"}));
}

TEST(Numbers, AreRoundedOnlyOnRequest) {
  const Lines values = {"0.125", "0.135", "-0.125", "0.12501", "0.12499", "5e-3", "5e-4", "9.99"};
  EXPECT_EQ(column("'decimal(3,2)', round: half_even", values),
            (Lines{"0.12", "0.14", "-0.12", "0.13", "0.12", "0.00", "0.00", "9.99"}));
  EXPECT_EQ(column("'decimal(3,2)', round: half_up", values),
            (Lines{"0.13", "0.14", "-0.13", "0.13", "0.12", "0.01", "0.00", "9.99"}));
  EXPECT_EQ(column("integer, round: half_even", {"2.5", "3.5", ".5"}), (Lines{"2", "4", "0"}));
  expect_each_refused("'decimal(3,2)', round: half_up", {"9.9951"}, "too large");
  expect_each_refused("integer, round: half_up", {"2,375"}, "decimal_separator");
  expect_each_refused("'decimal(3,2)'", {"0.125"}, "round: half_even");
}

TEST(Numbers, CanRefuseLeadingZeros) {
  expect_each_refused("integer, leading_zeros: refuse", {"02134", "-01", " 00", "=\"007\""}, "type: string");
  EXPECT_EQ(column("'decimal(9,1)', leading_zeros: refuse", {"0", "-0.5", "100"}), (Lines{"0.0", "-0.5", "100.0"}));
}

TEST(Booleans, HaveTenWords) {
  EXPECT_THAT(column("boolean", {"TRUE", "t", " Yes", "Y", "1"}), Each("true"));
  EXPECT_THAT(column("boolean", {"False", "F", "no", "n", "0"}), Each("false"));
  expect_each_refused("boolean", {"2", "on", "truee", "fals", "falsey"}, "not a boolean");
}

TEST(Dates, LoadInAnyFormWithOneReading) {
  for (const char* text : {"2024-01-05", "2024/1/5", "2024.01.05", "20240105", "2024-Jan-05", "2024年1月5日",
                           "5 January 2024", "05-JAN-2024", "05Jan2024", "Jan. 5th, 2024", "Friday, January 5, 2024",
                           "2024-01-05 00:00", "2024-01-05T00:00:00+09:00"}) {
    EXPECT_EQ(column("date", {text}), Lines{"2024-01-05"}) << text;
  }
  expect_each_refused(
      "date",
      {"2023-02-29", "1900-02-29", "0000-01-01", "2024-13-01", "2024-04-31", "31/13/2024", "Monday, January 5, 2024"},
      "calendar");
  expect_each_refused("date", {"01/02/24", "5-Jan-24", "2024-01", "2024-01/05", "Jan 2024"}, "date_format");
  expect_each_refused("date", {"45296", "1704412800", "2024"}, "epoch");
  expect_each_refused("timestamp", {"45296", "45296.5"}, "Excel's day numbers");
  expect_each_refused("date", {"2024-01-05T00:00:01"}, "time of day");
}

TEST(Dates, OneValueSettlesTheOrder) {
  EXPECT_EQ(column("date", {"2020-01-01", "04/05/2022", "27.6.2022"}),
            (Lines{"2020-01-01", "2022-05-04", "2022-06-27"}));
  EXPECT_EQ(column("timestamp", {"4/5/2022 1:02 PM", "6-27-2022"}),
            (Lines{"2022-04-05T13:02:00", "2022-06-27T00:00:00"}));
  EXPECT_THAT(column("date", {"03/03/2024", "01/02/2024", "2024-12-31"}),
              ElementsAre("2024-03-03", "2024-12-31", Refused("date_format")));
  EXPECT_THAT(column("date", {"13/01/2024", "01/13/2024", "01/02/2024"}),
              ElementsAre("2024-01-13", Refused("another order"), Refused("both orders")));
}

TEST(Dates, FollowTheirPattern) {
  EXPECT_EQ(column("date, date_format: '%d/%m/%y'", {"1/2/68", "01/02/69"}), (Lines{"2068-02-01", "1969-02-01"}));
  EXPECT_EQ(column("date, date_format: '%Y-%d-%m'", {"2024-01-02"}), Lines{"2024-02-01"});
  EXPECT_THAT(column("date, date_format: '%Y%j'", {"2024366", "2023366"}),
              ElementsAre("2024-12-31", Refused("calendar")));
  EXPECT_THAT(column("date, date_format: '%Y%m%d'", {"2024111"}), ElementsAre(Refused("does not fit")));
  EXPECT_THAT(column("date, date_format: '%m%d%Y'", {"1112024"}), ElementsAre(Refused("does not fit")));
  EXPECT_EQ(column("timestamp, date_format: '%-d %b %Y %I:%M:%S.%f %p %z'", {"5 Jan 2024 12:30:01.25 am +0100"}),
            Lines{"2024-01-04T23:30:01.250000"});
  for (const std::string pattern : {"DD/MM/YYYY", "%d/%M/%Y", "%Y %q", "%Y %", "%F %I:%M", "%F %H:%m"}) {
    EXPECT_THROW(column("date, date_format: '" + pattern + "'", {}), ConfigError) << pattern;
  }
}

TEST(Timestamps, ApplyOffsetsAndDropNanoseconds) {
  for (const char* text :
       {"2024-01-05T10:00:00Z", "2024-01-05 10:00", "2024-01-05t11:30:00+01:30", "2024-01-05 05:00:00-05",
        "20240105T100000Z", "Fri, 05 Jan 2024 10:00:00 GMT", "Fri Jan  5 11:00:00 +0100 2024",
        "2024-01-05 10:00:00.0000009 UTC", "Jan 5, 2024 at 10 AM"}) {
    EXPECT_EQ(column("timestamp", {text}), Lines{"2024-01-05T10:00:00"}) << text;
  }
  expect_each_refused("timestamp",
                      {"2024-01-05T25:00:00", "2024-01-05T10:00:60", "2024-01-05 10:00:00 EST", "2024-01-05 13:00 PM",
                       "0044-03-15 10:00:00+00 BC", "2024-01-05T10:00:00+25:00"},
                      "date_format");
  expect_each_refused("timestamp", {"0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00"}, "years 1 to 9999");
}

TEST(Timestamps, FollowDaylightSaving) {
  EXPECT_THAT(column("timestamp",
                     {"2024-10-27 02:30:00", "2024-07-01", "2400-07-01 12:00:00", "2024-07-01T00:00:00Z",
                      "2024-03-31 02:30:00"},
                     "timezone: Europe/Berlin"),
              ElementsAre("2024-10-27T00:30:00", "2024-06-30T22:00:00", "2400-07-01T10:00:00", "2024-07-01T00:00:00",
                          Refused("clocks skip")));
  EXPECT_EQ(column("timestamp", {"2024-01-01 00:00:00"}, "timezone: '+05:30'"), Lines{"2023-12-31T18:30:00"});
  EXPECT_THROW(column("timestamp", {}, "timezone: Europe/Berlim"), ConfigError);
}

TEST(Timestamps, KnowTheAbbreviationsOfTheDeclaredZone) {
  const char* zone = "timezone: America/Los_Angeles";
  EXPECT_EQ(column("timestamp",
                   {"2024-11-03 01:30 PDT", "2024-11-03 01:30 pst", "Tue Jul  9 01:15:00 PDT 2024",
                    "2400-07-01 1 PM PDT", "2024-07-01 10:00 UTC"},
                   zone),
            (Lines{"2024-11-03T08:30:00", "2024-11-03T09:30:00", "2024-07-09T08:15:00", "2400-07-01T20:00:00",
                   "2024-07-01T10:00:00"}));
  EXPECT_THAT(column("timestamp", {"2024-07-09 10:00 PST", "2024-01-09 10:00 EST"}, zone), Each(Refused("timezone:")));
  EXPECT_EQ(column("timestamp, date_format: '%d.%m.%y %H:%M %Z'", {"9.7.24 14:30 CEST", "9.1.24 14:30 CET"},
                   "timezone: Europe/Vienna"),
            (Lines{"2024-07-09T12:30:00", "2024-01-09T13:30:00"}));
  EXPECT_EQ(column("timestamp", {"2400-01-01 12:00 GMT", "2400-07-01 12:00 IST"}, "timezone: Europe/Dublin"),
            (Lines{"2400-01-01T12:00:00", "2400-07-01T11:00:00"}));
}

TEST(Timestamps, MayNameTheirZone) {
  for (const char* text :
       {"2024-07-09T14:30:00+02:00[Europe/Vienna]", "2024-07-09T12:30Z[UTC][u-ca=iso8601]",
        "2024-07-09T14:30[!Europe/Vienna]", "2024-07-09 07:30 America/Lima", "2024-07-09 14:30:00 +0200 CEST",
        "Tue Jul 09 2024 14:30:00 GMT+0200 (Central European Summer Time)"}) {
    EXPECT_EQ(column("timestamp", {text}, "timezone: Asia/Tokyo"), Lines{"2024-07-09T12:30:00"}) << text;
  }
  EXPECT_EQ(column("timestamp, date_format: '%F %R %z %Z'", {"2024-07-09 14:30 +0200 CEST"}),
            Lines{"2024-07-09T12:30:00"});
  expect_each_refused("timestamp", {"2024-07-09T14:30[Europe/Atlantis]"}, "no time zone's");
}

TEST(Timestamps, EndADayAtHour24) {
  EXPECT_THAT(column("timestamp, date_format: '%d.%m.%Y %H:%M'", {"31.12.2023 24:00", "31.12.2023 24:01"}),
              ElementsAre("2024-01-01T00:00:00", Refused("does not fit")));
}

TEST(Timestamps, CountFromTheEpochInUtc) {
  EXPECT_EQ(column("timestamp, epoch: s", {"86400.25", "-1"}, "timezone: Asia/Tokyo"),
            (Lines{"1970-01-02T00:00:00.250000", "1969-12-31T23:59:59"}));
  EXPECT_EQ(column("timestamp, epoch: ns", {"1999", "-1"}),
            (Lines{"1970-01-01T00:00:00.000001", "1969-12-31T23:59:59.999999"}));
  EXPECT_THAT(column("date, epoch: days", {"-1", "0.5", "1e30"}),
              ElementsAre("1969-12-31", Refused("time of day"), Refused("epoch")));
  EXPECT_THAT(column("timestamp, epoch: s", {"1650000000000"}), ElementsAre(Refused("epoch")));
}

TEST(Json, IsCheckedAndCompacted) {
  EXPECT_EQ(column("json", {R"({ "a b": [1.0, null] })", "12"}), (Lines{R"({"a b":[1.0,null]})", "12"}));
  expect_each_refused("json", {"abc", "1,2", "1],[2", "{'a':1}", "[1", "]"}, "not valid JSON");
}

TEST(Nulls, AreEmptyCellsAndMarkers) {
  EXPECT_EQ(column("string, required: false", {"", " ", "NA", " NA"}, "null_values: [NA]"),
            (Lines{"NULL", " ", "NULL", " NA"}));
  EXPECT_EQ(column("string, required: false, trim: true", {" a\u00A0", " "}), (Lines{"a", "NULL"}));
  EXPECT_EQ(column("float, required: false", {" ", " NA", "-9,9", "1.250"}, "null_values: [NA, '-9,9']"),
            (Lines{"NULL", "NULL", "NULL", "1.25"}));
  expect_each_refused("string", {""}, "required: false");
}

TEST(Nulls, HaveMarkersByColumnToo) {
  const auto reading =
      reading_of("csv", {"n integer, required: false, null_values: [NA]", "country string, required: false"},
                 "null_values: ['-']");
  EXPECT_EQ(read_all(reading, "n,country\nNA,NA\n-,-\n"), (Lines{"NULL|NA", "NULL|NULL"}));
}

TEST(Nulls, AreNotEmptyStringsWhereTheFormatHasBoth) {
  const auto outcome = [](const std::string& type) {
    return read_all(reading_of("ndjson", {"v " + type}), "{\"v\":\"\"}\n{\"v\":null}\n{}\n");
  };
  EXPECT_THAT(outcome("string"), ElementsAre("", Refused("is empty"), Refused("is missing")));
  EXPECT_EQ(outcome("string, required: false"), (Lines{"", "NULL", "NULL"}));
  EXPECT_EQ(outcome("string, required: false, trim: true"), (Lines{"", "NULL", "NULL"}));
  EXPECT_EQ(outcome("json, required: false"), (Lines{"\"\"", "NULL", "NULL"}));
  EXPECT_THAT(outcome("integer, required: false"), Each("NULL"));
  EXPECT_THAT(outcome("string, required: false, null_values: ['']"), Each("NULL"));
}

TEST(TypedCells, ConvertWithoutLoss) {
  const ColumnRules rules{.column = {.type = {pipeline::TypeId::kDecimal, 6, 2}}};
  ValueReader reader(rules);
  const Int128 digits = -12'500;
  EXPECT_TRUE(reader.decimal(Cell::of_decimal(&digits, 3)) == -1'250);
  EXPECT_TRUE(reader.decimal(Cell::of_real(0.1F, CellKind::kFloat)) == 10);
  EXPECT_TRUE(reader.decimal(Cell::of_real(0.1 + 0.2, CellKind::kSheetNumber)) == 30);
  EXPECT_FALSE(reader.decimal(Cell::of_real(0.1 + 0.2)));
  EXPECT_EQ(reader.string(Cell::of_decimal(&digits, 6)), "-0.012500");
  EXPECT_EQ(reader.string(Cell::of_real(1.5e15, CellKind::kSheetNumber)), "1500000000000000");
  EXPECT_EQ(reader.string(Cell::of_real(-1.5e-5, CellKind::kSheetNumber)), "-0.000015");
  EXPECT_EQ(reader.integer(Cell::of_real(0x1p62)), int64_t{1} << 62);
  EXPECT_FALSE(reader.integer(Cell::of_integer(-1, CellKind::kUnsigned)));
  EXPECT_FALSE(reader.integer(Cell::of_integer(1, CellKind::kBoolean)));
  EXPECT_FALSE(reader.string(Cell::of_text("\xFF", CellKind::kBinary)));
  EXPECT_FALSE(reader.timestamp(Cell::of_integer(INT64_MAX, CellKind::kDate)));
  EXPECT_EQ(reader.json(Cell::of_integer(1, CellKind::kDate)), "\"1970-01-02\"");
}

}  // namespace
}  // namespace filedge::rows
