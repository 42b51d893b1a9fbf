#pragma once

#include <optional>
#include <string>

namespace google::protobuf {
class Message;
}

namespace filedge::schema::protobuf {

// The text of a file that serializers import without registering it.
std::optional<std::string> known_import(const std::string& name);

// The library's own JSON printer orders maps at random, drops unknown fields and knows no decimals.
// `reader` is null, or an empty message of another version of the type, as for ProtoSchema::read_as.
void append_message(std::string& out, const google::protobuf::Message& message, const google::protobuf::Message* reader,
                    bool keeps_other_names);

}  // namespace filedge::schema::protobuf
