// A parsed Protobuf schema, and decoding by it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema/protobuf/fields.h"
#include "format/schema/schema.h"

namespace filedge::schema::protobuf {

class ProtoSchema {
 public:
  // Each text is a .proto file, or its FileDescriptorProto in base64. Throws BadSchema.
  explicit ProtoSchema(std::string_view text, const std::vector<Dependency>& dependencies = {});
  ~ProtoSchema();

  // Appends `bytes` as JSON. `indexes` lead to their type: a message of the file, then one nested in it, and so on.
  // Throws BadMessage.
  void decode(const std::vector<int64_t>& indexes, std::string_view bytes, std::string& out);

  // Of the file's first message, which is the one that a serializer names by default.
  std::vector<DecodedField> fields() const;

 private:
  class Types;
  std::unique_ptr<Types> types_;
};

}  // namespace filedge::schema::protobuf
