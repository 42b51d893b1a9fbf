#include "streamt/deploy/topic_shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/schema/decoder.h"
#include "format/schema/json_text.h"
#include "format/schema/protobuf/proto_schema.h"
#include "streamt/deploy/checks/sample.h"
#include "streamt/deploy/json_fields.h"
#include "streamt/deploy/message_type.h"
#include "streamt/deploy/registered_schemas.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using pipeline::Envelope;
using project::Column;
using project::Format;
using project::Refusal;
namespace code = project::code;

bool is_wrapped(const Json& message) {
  return message.size() == 2 && message.contains("schema") && message.contains("payload");
}
Json payload_of(const Json& message) { return is_wrapped(message) ? message["payload"] : message; }

template <typename Has>
bool is_debeziums(const Has& has) {
  return std::ranges::all_of(std::array{"before", "after", "source", "op"}, has);
}

class ShapeFinder {
 public:
  ShapeFinder(const project::Source& source, Services& services, const ShapeRequest& request,
              project::Diagnostics& diagnostics)
      : source_(source), services_(services), request_(request), diagnostics_(diagnostics) {}

  TopicShape run() {
    find_schema();
    if (request_.asks_servers && request_.envelope != Envelope::kNone) look_at_topic();
    if (schema_) read_schema();
    const auto is_field = [&](const char* name) {
      return source_.find_column(name) || std::ranges::count(shape_.as_written, name, &Column::name) > 0;
    };
    const bool has_changes =
        is_debeziums(is_field) || std::ranges::any_of(sample_.rows, [](const Row& row) {
          return is_debeziums([&](const char* name) { return payload_of(row.value).contains(name); });
        });
    shape_.envelope = request_.envelope.value_or(has_changes     ? Envelope::kDebezium
                                                 : is_compacted_ ? Envelope::kKafka
                                                                 : Envelope::kNone);
    if (shape_.envelope == Envelope::kDebezium) find_fields_of_row();
    if (shape_.envelope != Envelope::kNone) find_keys();
    // A JSON Schema need not name its properties.
    if (shape_.fields && shape_.fields->empty()) shape_.fields.reset();
    return std::move(shape_);
  }

 private:
  void find_schema() {
    if (!source_.schema) return;
    if (!source_.schema->definition.empty()) schema_ = project::own_schema(source_);
    const bool is_generated = !source_.is_reference() && !source_.columns.empty();
    if (schema_ || is_generated || !request_.asks_servers) return;
    RegisteredSchema registered = fetch_schema(services_.registry(), source_);
    if (const Format format = project::format_of(registered.version.schema); format != source_.format()) {
      throw Refusal(code::kSchemaCheckFailed,
                    fmt::format("{0} is {1}, not the avro that is assumed. Add 'format: {1}'.",
                                quote(source_.subject()), name_of(format)),
                    source_.schema->location);
    }
    schema_ = std::move(registered.version.schema);
    dependencies_ = std::move(registered.dependencies);
  }

  void look_at_topic() {
    std::string obstacle = "it does not exist";
    try {
      services_.admin().be_impatient();
      if (services_.admin().topics().contains(source_.topic)) {
        sample_ = take_sample(services_, {.topic = source_.topic,
                                          .subject = source_.subject(),
                                          .format = source_.format(),
                                          .may_be_framed = source_.schema.has_value(),
                                          .newest = true})
                      .value_or(Sample());
        is_seen_ = true;
        is_compacted_ =
            services_.admin().config_of(source_.topic)["cleanup.policy"].find("compact") != std::string::npos;
        return;
      }
    } catch (const Unavailable& failure) {
      obstacle = failure.what();
    }
    if (request_.envelope) return;
    diagnostics_.warn(
        code::kTopicNotSeen, source_.location,
        fmt::format("the topic {} was not looked at ({}). If it is compacted, or has Debezium's changes, say so "
                    "with --envelope kafka or --envelope debezium.",
                    quote(source_.topic), obstacle));
  }

  void read_schema() {
    std::string part;
    if (source_.format() == Format::kProtobuf) {
      part = message_type_of(source_, *schema_, dependencies_, is_seen_ ? &services_ : nullptr);
      if (source_.schema->message.empty() &&
          schema::protobuf::ProtoSchema(schema_->text, dependencies_).has_several_messages())
        shape_.message = part;
    }
    shape_.fields = project::decoded_columns_of(*schema_, dependencies_, part);
    shape_.as_written = project::columns_of(*schema_, dependencies_);
  }

  void find_fields_of_row() {
    if (schema_ && source_.format() == Format::kAvro) {
      shape_.fields = project::decoded_columns_of(*schema_, dependencies_, "after");
      return;
    }
    TopicShape::Fields& fields = shape_.fields.emplace();
    const Row* newest = nullptr;
    for (const Row& row : sample_.rows) {
      if (is_wrapped(row.value) && (!newest || row.timestamp_ms >= newest->timestamp_ms)) newest = &row;
      if (payload_of(row.value).contains("after")) add_fields_of(payload_of(row.value)["after"], fields);
    }
    shape_.are_guessed = !newest;
    if (!newest || !newest->value["schema"].contains("fields")) return;
    for (const Json& field : newest->value["schema"]["fields"]) {
      if (field.contains("field") && field["field"] == "after") fields = fields_in_wrapper(field);
    }
  }

  // Null for a key that is only text, or if no key has been seen.
  Json decode_key() {
    const auto keyed = std::ranges::find_if(sample_.rows, [](const Row& row) { return row.key.has_value(); });
    const bool is_framed =
        keyed == sample_.rows.end() ? source_.format() != Format::kJson : keyed->key->starts_with('\0');
    const auto registered = is_framed && request_.asks_servers && services_.has_registry()
                                ? services_.registry().version_of(source_.topic + "-key")
                                : std::nullopt;
    const schema::Format format = registered ? registered->schema.format : schema::Format::kJsonSchema;
    if (registered)
      shape_.key_format =
          format == schema::Format::kJsonSchema ? "json_schema" : name_of(project::format_of(registered->schema));
    if (keyed == sample_.rows.end()) {
      Json names = Json::object();
      if (!registered || format != schema::Format::kAvro) return {};
      for (const Column& field :
           project::columns_of(registered->schema, services_.registry().dependencies_of(registered->schema)))
        names[field.name] = nullptr;
      return names;
    }
    std::string text;
    try {
      const schema::DecoderOptions options{.takes_any_value = true, .subject = source_.topic + "-key"};
      (registered ? registry_decoder(format, services_.registry(), options) : json_decoder(options))
          ->decode({*keyed->key}, text);
    } catch (const schema::BadMessage&) {
      shape_.key_format.clear();
      is_key_binary_ = !schema::is_utf8(*keyed->key) || keyed->key->find('\0') != std::string::npos;
      return {};
    }
    return Json::parse(text, nullptr, /*allow_exceptions=*/false);
  }

  void find_keys() {
    const Json key = decode_key();
    if (shape_.envelope == Envelope::kKafka) {
      // Compaction goes by a key's bytes, so the table does where it can.
      const std::string path = !shape_.key_format.empty() ? "_kafka.key_json"
                               : is_key_binary_           ? "_kafka.key_base64"
                                                          : "_kafka.key";
      shape_.keys = {path};
      shape_.key_fields = {{.name = path, .type = project::sql::Type()}};
      return;
    }
    if (shape_.key_format.empty() && key.is_object()) shape_.key_format = "json";
    for (const std::string& name : source_.key)
      shape_.keys.push_back(name.substr(name.starts_with("after.") ? name.find('.') + 1 : 0));
    if (const Json fields = payload_of(key); shape_.keys.empty() && fields.is_object()) {
      for (const auto& [name, value] : fields.items()) shape_.keys.push_back(name);
    }
    if (!shape_.keys.empty()) return;
    throw Refusal(
        code::kInvalidKey,
        fmt::format("{} has Debezium's changes, and no message shows their key. List the columns of the primary key "
                    "under 'columns' and 'key', or land each change as a row with --envelope none.",
                    quote(source_.name)),
        source_.location);
  }

  const project::Source& source_;
  Services& services_;
  const ShapeRequest& request_;
  project::Diagnostics& diagnostics_;
  std::optional<schema::Schema> schema_;
  std::vector<schema::Dependency> dependencies_;
  Sample sample_;
  bool is_seen_ = false;
  bool is_compacted_ = false;
  bool is_key_binary_ = false;
  TopicShape shape_;
};

}  // namespace

TopicShape find_shape(const project::Source& source, Services& services, const ShapeRequest& request,
                      project::Diagnostics& diagnostics) {
  return ShapeFinder(source, services, request, diagnostics).run();
}

}  // namespace filedge::deploy
