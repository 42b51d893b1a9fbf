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
void append_message(std::string& out, const google::protobuf::Message& message);

}  // namespace filedge::schema::protobuf
