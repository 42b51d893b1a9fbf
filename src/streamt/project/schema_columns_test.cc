#include <gmock/gmock.h>

#include "streamt/project/source_schema.h"

namespace filedge::project {
namespace {

using testing::ElementsAre;

std::vector<std::string> described(schema::Format format, const std::string& text) {
  std::vector<std::string> lines;
  for (const Column& column : columns_of({format, text})) {
    lines.push_back(column.name + " " + column.type->to_sql() + (column.required ? " required" : ""));
  }
  return lines;
}

TEST(SchemaColumns, AvroFieldsThatReferToThemselvesAreText) {
  EXPECT_THAT(described(schema::Format::kAvro, R"({"type": "record", "name": "Node", "fields": [
      {"name": "id", "type": "long"},
      {"name": "sizes", "type": {"type": "map", "values": ["null", "float"]}, "default": {}},
      {"name": "cost", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 1}]},
      {"name": "next", "type": ["null", "Node"]}]})"),
              ElementsAre("id BIGINT required", "sizes MAP<STRING, FLOAT>", "cost DECIMAL(5, 1)", "next STRING"));
}

TEST(SchemaColumns, JsonSchemaReferencesAndChoicesAreFollowed) {
  EXPECT_THAT(described(schema::Format::kJsonSchema, R"({"$ref": "#/$defs/row", "$defs": {
      "count": {"type": "integer"}, "loop": {"$ref": "#/$defs/loop"},
      "row": {"required": ["a", "b"], "properties": {
        "a": {"$ref": "#/$defs/count"},
        "b": {"oneOf": [{"type": "null"}, {"type": "boolean"}]},
        "c": {"$ref": "#/$defs/loop"},
        "d": true}}}})"),
              ElementsAre("a BIGINT required", "b BOOLEAN", "c STRING", "d STRING"));
}

TEST(SchemaColumns, ADeeplyNestedSchemaIsRefused) {
  EXPECT_THROW(described(schema::Format::kJsonSchema, std::string(10'000, '[')), schema::BadSchema);
}

TEST(SchemaColumns, AvroIsReadableOnlyWithoutAChangeOfValue) {
  const auto can_read = [](const char* declared, const char* written) {
    return can_read_avro_as(sql::parse_type(declared), sql::parse_type(written));
  };
  EXPECT_TRUE(can_read("BIGINT", "INT"));
  EXPECT_TRUE(can_read("DECIMAL(12, 2)", "DECIMAL(10, 2)"));
  EXPECT_FALSE(can_read("INT", "BIGINT"));
  EXPECT_FALSE(can_read("STRING", "BIGINT"));
  EXPECT_FALSE(can_read("DECIMAL(12, 3)", "DECIMAL(10, 2)"));
  EXPECT_FALSE(can_read("TIMESTAMP(3)", "TIMESTAMP(6)"));
}

}  // namespace
}  // namespace filedge::project
