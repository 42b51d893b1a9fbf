#include "format/schema/protobuf/proto_schema.h"

#include <gmock/gmock.h>

namespace filedge::schema::protobuf {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// The JSON, or the complaint.
std::string decoded(const std::string& text, const std::string& bytes, const std::vector<int64_t>& indexes = {0},
                    const std::vector<Dependency>& others = {}) {
  try {
    std::string out;
    ProtoSchema(text, others).decode(indexes, bytes, out);
    return out;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string proto3(const std::string& body) { return "syntax = \"proto3\"; " + body; }

TEST(Protobuf, ReadsSourceTextWithImportsAndConfluentOptions) {
  const std::string text = proto3(R"(import "b.proto"; import "confluent/meta.proto";
      message A { B b = 1 [(confluent.field_meta) = {params: [{key: "k", value: "v"}], tags: "PII"}]; })");
  EXPECT_EQ(decoded(text, "\x0a\x03\x08\x96\x01", {0}, {{"b.proto", proto3("message B { int32 n = 1; }")}}),
            R"({"b":{"n":150}})");
}

TEST(Protobuf, MapsAreSortedWhateverTheirOrderOnTheWire) {
  const std::string text = proto3("message A { map<int32, bool> m = 1; }");
  EXPECT_EQ(decoded(text, "\x0a\x04\x08\x03\x10\x01\x0a\x02\x08\x01\x0a\x02\x08\x02"),
            R"({"m":{"1":false,"2":false,"3":true}})");
}

TEST(Protobuf, AnUnsetFieldIsNullOnlyWhereTheSchemaCanTell) {
  EXPECT_EQ(decoded(proto3("message A { int32 a = 1; optional int32 b = 2; oneof o { string c = 3; } }"), ""),
            R"({"a":0,"b":null,"c":null})");
  EXPECT_EQ(decoded("message A { optional int32 a = 1 [default = 7]; optional int32 b = 2; }", ""),
            R"({"a":7,"b":null})");
}

TEST(Protobuf, KeepsFieldsThatTheSchemaLacks) {
  EXPECT_EQ(decoded(proto3("message A { int32 a = 1; }"), "\x08\x01\x10\x02"), R"({"a":1,"_unknown_fields":"EAI="})");
}

TEST(Protobuf, AFamousNameOnAnotherShapeIsAnOrdinaryMessage) {
  EXPECT_EQ(decoded(proto3("package google.type; message Date { string year = 1; }"), ""), R"({"year":""})");
}

TEST(Protobuf, RefusesBadSchemasAndMessages) {
  const std::string text = proto3("message A { string s = 1; }");
  EXPECT_THAT(decoded(text, "\x0a\x05x"), HasSubstr("not a valid 'A'"));
  EXPECT_THAT(decoded(text, "\x0a\x01\xff"), HasSubstr("not a valid 'A'"));
  EXPECT_THAT(decoded(text, "", {0, 0}), HasSubstr("message type that its schema lacks"));
  EXPECT_THAT(decoded(text, "", {-1}), HasSubstr("message type that its schema lacks"));
  EXPECT_THAT(decoded("message {", ""), HasSubstr("line 1"));
  EXPECT_THAT(decoded(proto3(R"(import "x.proto";)"), ""), HasSubstr("'x.proto', which is not among its references"));
  EXPECT_THAT(decoded(proto3(R"(import "x";)"), "", {0}, {{"x", proto3(R"(import "x";)")}}), HasSubstr("import"));
}

}  // namespace
}  // namespace filedge::schema::protobuf
