#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "format/schema/protobuf/protobuf_internal.h"

namespace filedge::schema::protobuf {
namespace {

// Enums whose values count up from 0.
std::string enum_of(std::string_view name, std::string_view values) {
  std::string text = fmt::format("enum {} {{", name);
  int number = 0;
  for (const std::string& value : split(values, ' ')) text += fmt::format("{} = {};", value, number++);
  return text + "}";
}

std::map<std::string, std::string> google_types() {
  return {
      {"calendar_period",
       enum_of("CalendarPeriod", "CALENDAR_PERIOD_UNSPECIFIED DAY WEEK FORTNIGHT MONTH QUARTER HALF YEAR")},
      {"color", R"(import "google/protobuf/wrappers.proto";
         message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; })"},
      {"date", "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }"},
      {"datetime", R"(import "google/protobuf/duration.proto";
         message DateTime {
           int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5; int32 seconds = 6;
           int32 nanos = 7; oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
         }
         message TimeZone { string id = 1; string version = 2; })"},
      {"dayofweek",
       enum_of("DayOfWeek", "DAY_OF_WEEK_UNSPECIFIED MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY")},
      {"decimal", "message Decimal { string value = 1; }"},
      {"expr",
       "message Expr { string expression = 1; string title = 2; string description = 3; string location = 4; }"},
      {"fraction", "message Fraction { int64 numerator = 1; int64 denominator = 2; }"},
      {"interval", R"(import "google/protobuf/timestamp.proto";
         message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; })"},
      {"latlng", "message LatLng { double latitude = 1; double longitude = 2; }"},
      {"localized_text", "message LocalizedText { string text = 1; string language_code = 2; }"},
      {"money", "message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }"},
      {"month", enum_of("Month",
                        "MONTH_UNSPECIFIED JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER "
                        "NOVEMBER DECEMBER")},
      {"phone_number", R"(message PhoneNumber {
           message ShortCode { string region_code = 1; string number = 2; }
           oneof kind { string e164_number = 1; ShortCode short_code = 2; }
           string extension = 3;
         })"},
      {"postal_address", R"(message PostalAddress {
           int32 revision = 1; string region_code = 2; string language_code = 3; string postal_code = 4;
           string sorting_code = 5; string administrative_area = 6; string locality = 7; string sublocality = 8;
           repeated string address_lines = 9; repeated string recipients = 10; string organization = 11;
         })"},
      {"quaternion", "message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }"},
      {"timeofday", "message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }"},
  };
}

constexpr std::string_view kConfluentMeta = R"(
  syntax = "proto3";
  package confluent;
  import "google/protobuf/descriptor.proto";
  message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }
  extend google.protobuf.FileOptions { Meta file_meta = 1088; }
  extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
  extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
  extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
  extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }
)";

constexpr std::string_view kConfluentDecimal = R"(
  syntax = "proto3";
  package confluent.type;
  message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
)";

}  // namespace

std::optional<std::string> known_import(const std::string& name) {
  if (name == "confluent/meta.proto") return std::string(kConfluentMeta);
  if (name == "confluent/type/decimal.proto" || name == "confluent/types/decimal.proto") {
    return std::string(kConfluentDecimal);
  }
  for (const auto& [stem, body] : google_types()) {
    if (name == "google/type/" + stem + ".proto") return "syntax = \"proto3\"; package google.type; " + body;
  }
  return std::nullopt;
}

}  // namespace filedge::schema::protobuf
