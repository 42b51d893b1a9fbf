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
  // Returns that type's full name. Throws BadMessage.
  std::string_view decode(const std::vector<int64_t>& indexes, std::string_view bytes, std::string& out);

  // From now on, as avro::resolve: fields get the names that their numbers have in `reader`, and those that only it has
  // their defaults.
  void read_as(std::shared_ptr<ProtoSchema> reader, bool keeps_other_names);

  // The full names of the file's own messages, but for those that another of them holds.
  std::vector<std::string> outermost_messages() const;
  bool has_several_messages() const;
  // Of the message with this name, full or within its package. Throws BadSchema if there is none.
  std::vector<DecodedField> fields(const std::string& message) const;

 private:
  class Types;
  std::unique_ptr<Types> types_;
  std::shared_ptr<ProtoSchema> reader_;
  bool keeps_other_names_ = false;
};

}  // namespace filedge::schema::protobuf
