// Schemas as a registry holds them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace filedge::schema {

enum class Format { kAvro, kJsonSchema, kProtobuf };

// The registry's word: "AVRO", "JSON" or "PROTOBUF".
std::string_view schema_type_of(Format format);

struct Reference {
  std::string name;  // an Avro full name, a JSON Schema URL or a .proto import path
  std::string subject;
  int32_t version = 0;
};

struct Schema {
  Format format = Format::kAvro;
  std::string text;
  std::vector<Reference> references;
};

// A schema that another refers to, under the name by which it does.
struct Dependency {
  std::string name;
  std::string text;
};

class BadSchema : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A message that cannot be decoded, now or later. The text is a clause that repeats none of its values.
class BadMessage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// No message decodes to more JSON than this. It leaves room below the loader's limit of 64 MiB for a record.
constexpr size_t kLargestJsonBytes = size_t{60} << 20;

}  // namespace filedge::schema
