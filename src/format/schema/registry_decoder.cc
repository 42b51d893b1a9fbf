#include <fmt/format.h>

#include <functional>
#include <map>

#include "format/schema/avro/avro_schema.h"
#include "format/schema/byte_reader.h"
#include "format/schema/decoder.h"
#include "format/schema/json_text.h"
#include "format/schema/protobuf/proto_schema.h"

namespace filedge::schema {
namespace {

constexpr size_t kIdBytes = 4;
constexpr size_t kGuidBytes = 16;

struct Frame {
  std::string_view schema_key;   // an id or a GUID
  std::vector<int64_t> indexes;  // of a Protobuf message type
  std::string_view body;
};

// Appends a frame's body as JSON.
using BodyDecoder = std::function<void(const Frame&, std::string&)>;

std::vector<int64_t> read_indexes(ByteReader& in) {
  int64_t count = in.zigzag();
  if (count == 0) return {0};
  if (count < 0) throw BadMessage("it does not say which message type it is");
  std::vector<int64_t> indexes;
  for (; count > 0; --count) indexes.push_back(in.zigzag());
  return indexes;
}

Frame read_frame(const Payload& payload, Format format) {
  ByteReader in(payload.schema_id_header.value_or(payload.value));
  const uint8_t version = in.byte();
  if (version > 1) throw BadMessage("it is not in the schema registry's wire format");
  Frame frame{.schema_key = in.take(version == 0 ? kIdBytes : kGuidBytes)};
  if (format == Format::kProtobuf) frame.indexes = read_indexes(in);
  frame.body = payload.schema_id_header ? payload.value : in.rest();
  return frame;
}

int32_t id_in(std::string_view schema_key) {
  uint32_t id = 0;
  for (const char byte : schema_key) id = id << 8 | static_cast<uint8_t>(byte);
  return static_cast<int32_t>(id);
}

BodyDecoder refuse(const std::string& problem) {
  return [problem](const Frame&, std::string&) { throw BadMessage(problem); };
}

class RegistryDecoder final : public Decoder {
 public:
  RegistryDecoder(Format format, Registry& registry, std::string subject, const std::string& reserved_key)
      : format_(format),
        registry_(registry),
        subject_(std::move(subject)),
        quoted_key_('"' + reserved_key + '"'),
        json_(json_decoder(reserved_key)) {}

  void decode(const Payload& payload, std::string& out) override {
    const Frame frame = read_frame(payload, format_);
    auto found = decoders_.find(frame.schema_key);
    if (found == decoders_.end()) found = decoders_.emplace(frame.schema_key, load(frame.schema_key)).first;

    const size_t start = out.size();
    found->second(frame, out);
    // The JSON decoder can tell a key of the object itself from one further in, or from a string.
    if (out[start] != '{' || out.find(quoted_key_, start) != std::string::npos) {
      std::string unused;
      json_->decode({std::string_view(out).substr(start)}, unused);
    }
  }

 private:
  BodyDecoder load(std::string_view key) {
    const bool is_id = key.size() == kIdBytes;
    const std::string label = is_id ? std::to_string(id_in(key)) : format_uuid(key);
    const auto schema = is_id ? registry_.schema_by_id(id_in(key), subject_) : registry_.schema_by_guid(label);
    // Not remembered: the registry may have it by the next message.
    if (!schema) throw BadMessage(fmt::format("it names the schema {}, which the registry does not have", label));
    if (schema->format != format_) {
      return refuse(fmt::format("its schema, {}, is of the type {}, not {}", label, schema_type_of(schema->format),
                                schema_type_of(format_)));
    }
    try {
      return decoder_for(*schema);
    } catch (const BadSchema& error) {
      return refuse(fmt::format("its schema, {}, cannot be used: {}", label, error.what()));
    }
  }

  BodyDecoder decoder_for(const Schema& schema) {
    if (format_ == Format::kJsonSchema) {
      return [this](const Frame& frame, std::string& out) { json_->decode({frame.body}, out); };
    }
    const std::vector<Dependency> dependencies = registry_.dependencies_of(schema);
    if (format_ == Format::kAvro) {
      return [parsed = avro::parse_schema(schema.text, dependencies)](const Frame& frame, std::string& out) {
        avro::decode(parsed, frame.body, out);
      };
    }
    const auto parsed = std::make_shared<protobuf::ProtoSchema>(schema.text, dependencies);
    return [parsed](const Frame& frame, std::string& out) { parsed->decode(frame.indexes, frame.body, out); };
  }

  Format format_;
  Registry& registry_;
  std::string subject_;
  std::string quoted_key_;
  std::unique_ptr<Decoder> json_;
  std::map<std::string, BodyDecoder, std::less<>> decoders_;
};

}  // namespace

std::unique_ptr<Decoder> registry_decoder(Format format, Registry& registry, std::string subject,
                                          const std::string& reserved_key) {
  return std::make_unique<RegistryDecoder>(format, registry, std::move(subject), reserved_key);
}

}  // namespace filedge::schema
