// The members of the JSON object that a Protobuf message is decoded to.
#pragma once

#include <string>

namespace filedge::schema::protobuf {

struct DecodedField {
  enum class Kind {
    kText,
    kBase64,
    kBoolean,
    kInteger,
    kUnsigned64,
    kReal,
    kDecimal,
    kDate,
    kTime,
    kTimestamp,
    kNested
  };

  std::string name;
  Kind kind = Kind::kText;
};

}  // namespace filedge::schema::protobuf
