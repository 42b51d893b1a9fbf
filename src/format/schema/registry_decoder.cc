#include <fmt/format.h>

#include <functional>
#include <map>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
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

// Appends a frame's body as JSON, and returns its type.
using BodyDecoder = std::function<std::string_view(const Frame&, std::string&)>;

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
  return [problem](const Frame&, std::string&) -> std::string_view { throw BadMessage(problem); };
}

bool is_named(std::string_view type, const std::string& name) {
  return type.ends_with(name) && (type.size() == name.size() || type[type.size() - name.size() - 1] == '.');
}

class RegistryDecoder final : public Decoder {
 public:
  RegistryDecoder(Format format, Registry& registry, DecoderOptions options)
      : format_(format),
        registry_(registry),
        options_(std::move(options)),
        quoted_key_('"' + options_.reserved_key + '"'),
        json_(json_decoder(options_)) {}

  WrittenAs decode(const Payload& payload, std::string& out) override {
    const Frame frame = read_frame(payload, format_);
    auto found = writers_.find(frame.schema_key);
    if (found == writers_.end()) found = writers_.emplace(frame.schema_key, load(frame.schema_key)).first;
    const size_t start = out.size();
    const std::string_view type = found->second.decode(frame, out);
    if (!options_.type.empty() && !is_named(type, options_.type))
      throw BadMessage(fmt::format("it is a {}, not a {}", quote(type), quote(options_.type)));
    // The JSON decoder can tell a key of the object itself from one further in, or from a string.
    if (out[start] != '{' || out.find(quoted_key_, start) != std::string::npos) {
      std::string unused;
      json_->decode({std::string_view(out).substr(start)}, unused);
    }
    return {type, found->second.id};
  }

 private:
  struct Writer {
    std::string id;
    BodyDecoder decode;
  };

  Writer load(std::string_view key) {
    const bool is_id = key.size() == kIdBytes;
    const std::string label = is_id ? std::to_string(id_in(key)) : format_uuid(key);
    const auto schema = is_id ? registry_.schema_by_id(id_in(key), options_.subject) : registry_.schema_by_guid(label);
    // Not remembered: the registry may have it by the next message.
    if (!schema) throw BadMessage(fmt::format("it names the schema {}, which the registry does not have", label));
    const std::string id = is_id ? label : '"' + label + '"';
    if (schema->format != format_) {
      return {id, refuse(fmt::format("its schema, {}, is of the type {}, not {}", label, schema_type_of(schema->format),
                                     schema_type_of(format_)))};
    }
    try {
      return {id, decoder_for(*schema)};
    } catch (const BadSchema& error) {
      return {id, refuse(fmt::format("its schema, {}, cannot be used: {}", label, error.what()))};
    }
  }

  avro::AvroSchema parse_avro(const Schema& schema) {
    avro::AvroSchema parsed = avro::parse_schema(schema.text, registry_.dependencies_of(schema));
    if (options_.applies_connect_types) avro::apply_connect_types(parsed);
    return parsed;
  }

  std::shared_ptr<protobuf::ProtoSchema> parse_protobuf(const Schema& schema) {
    return std::make_shared<protobuf::ProtoSchema>(schema.text, registry_.dependencies_of(schema));
  }

  // One that cannot be used is no fault of the messages.
  void load_reader() {
    if (!options_.reader_id) return;
    const std::optional<Schema> schema = registry_.schema_by_id(*options_.reader_id, options_.subject);
    try {
      if (schema && schema->format == Format::kAvro) avro_reader_ = parse_avro(*schema);
      if (schema && schema->format == Format::kProtobuf) proto_reader_ = parse_protobuf(*schema);
      if (proto_reader_) proto_reader_text_ = schema->text;
    } catch (const BadSchema& error) {
      log::warning("schema.reader",
                   fmt::format("each message is read by its own schema alone, since the schema {} of {} "
                               "cannot be used: {}",
                               *options_.reader_id, quote(options_.subject), error.what()));
    }
    options_.reader_id.reset();
  }

  BodyDecoder decoder_for(const Schema& schema) {
    if (format_ == Format::kJsonSchema) {
      std::string title;
      if (const Json text = Json::parse(raw_member(schema.text, "title").value_or(""), nullptr, false);
          text.is_string())
        title = text;
      return [this, title](const Frame& frame, std::string& out) -> std::string_view {
        json_->decode({frame.body}, out);
        return title;
      };
    }
    load_reader();
    if (format_ == Format::kAvro) {
      avro::AvroSchema parsed = parse_avro(schema);
      if (avro_reader_) avro::resolve(parsed, *avro_reader_, options_.keeps_other_names);
      return [parsed = std::move(parsed)](const Frame& frame, std::string& out) -> std::string_view {
        avro::decode(parsed, frame.body, out);
        return avro::name_of_record(parsed, frame.body);
      };
    }
    const std::shared_ptr<protobuf::ProtoSchema> parsed = parse_protobuf(schema);
    if (proto_reader_ && schema.text != proto_reader_text_) parsed->read_as(proto_reader_, options_.keeps_other_names);
    return [parsed](const Frame& frame, std::string& out) { return parsed->decode(frame.indexes, frame.body, out); };
  }

  Format format_;
  Registry& registry_;
  DecoderOptions options_;
  std::string quoted_key_;
  std::unique_ptr<Decoder> json_;
  std::optional<avro::AvroSchema> avro_reader_;
  std::shared_ptr<protobuf::ProtoSchema> proto_reader_;
  std::string proto_reader_text_;
  std::map<std::string, Writer, std::less<>> writers_;
};

}  // namespace

std::unique_ptr<Decoder> registry_decoder(Format format, Registry& registry, DecoderOptions options) {
  return std::make_unique<RegistryDecoder>(format, registry, std::move(options));
}

}  // namespace filedge::schema
