// Messages to JSON objects.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "format/schema/registry.h"
#include "format/schema/schema.h"

namespace filedge::schema {

// The message header in which newer serializers name the schema, in place of a prefix on the value.
constexpr const char* kSchemaIdHeader = "__value_schema_id";
constexpr const char* kKeySchemaIdHeader = "__key_schema_id";

struct Payload {
  std::string_view value;
  std::optional<std::string_view> schema_id_header;
};

// What a message in a registry's format was written as. Both last as long as the decoder.
struct WrittenAs {
  std::string_view type;       // the full name of its record or message, or a JSON Schema's title; may be empty
  std::string_view schema_id;  // as JSON: a number, or a GUID in quotes
};

struct DecoderOptions {
  std::string reserved_key;      // an object that has it is a BadMessage
  bool takes_any_value = false;  // and not only an object

  // The rest is for a registry's format.
  std::string subject;               // the topic's
  std::string type;                  // unless it is empty, a message of any other type is a BadMessage
  std::optional<int32_t> reader_id;  // of the schema that messages are resolved against
  bool keeps_other_names = false;    // as for avro::resolve
  bool applies_connect_types = true;
};

// The same payload always gives the same bytes. For one thread at a time.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Appends one JSON value, with no white space outside its strings. Throws BadMessage, or Unavailable when the
  // registry is; `out` may then have grown.
  virtual WrittenAs decode(const Payload& payload, std::string& out) = 0;
};

// For JSON text. Keys, strings and digits stay as they were written.
std::unique_ptr<Decoder> json_decoder(DecoderOptions options = {});

// For Confluent's wire format. Each schema is fetched once. `registry` must outlive the decoder.
std::unique_ptr<Decoder> registry_decoder(Format format, Registry& registry, DecoderOptions options);

// The text of one member of a JSON object, as it was written. Nothing if it has none, or is no such object.
std::optional<std::string> raw_member(std::string_view object, std::string_view key);

}  // namespace filedge::schema
