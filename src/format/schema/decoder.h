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

struct Payload {
  std::string_view value;
  std::optional<std::string_view> schema_id_header;
};

// The same payload always gives the same bytes. For one thread at a time.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Appends one JSON object, with no white space outside its strings. Throws BadMessage, or Unavailable when the
  // registry is; `out` may then have grown.
  virtual void decode(const Payload& payload, std::string& out) = 0;
};

// An object that has `reserved_key`, if that is not empty, is a BadMessage.

// For JSON text. Keys, strings and digits stay as they were written.
std::unique_ptr<Decoder> json_decoder(std::string reserved_key = "");

// For Confluent's wire format. Each schema is fetched once; `subject` is the topic's. `registry` must outlive the
// decoder.
std::unique_ptr<Decoder> registry_decoder(Format format, Registry& registry, std::string subject,
                                          const std::string& reserved_key = "");

}  // namespace filedge::schema
