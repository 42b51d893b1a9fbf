#include "source/queue/lines.h"

#include "format/schema/json_text.h"

namespace filedge::queue {
namespace {

std::unique_ptr<schema::Decoder> decoder_for(const QueueSource& source, const std::string& format,
                                             schema::Registry* registry) {
  const auto framed = registry_format(format);
  if (!framed) return schema::json_decoder(source.origin_key());
  if (registry == nullptr) {
    throw ConfigError("an interrupted run read this topic as " + format + "; finishing it needs 'schema_registry'.");
  }
  const bool names_subject = source.contract && !source.contract->subject.empty();
  return schema::registry_decoder(
      *framed, *registry, names_subject ? source.contract->subject : source.topic + "-value", source.origin_key());
}

std::optional<std::string_view> schema_id_header_of(const Message& message) {
  std::optional<std::string_view> last;
  for (const auto& header : message.headers()) {
    if (header.name == schema::kSchemaIdHeader) last = header.value;
  }
  return last;
}

void append_base64_or_null(std::string& out, std::optional<std::string_view> bytes) {
  if (bytes) {
    schema::append_bytes(out, *bytes);
  } else {
    out += "null";
  }
}

// "NAME":"text" when the bytes are text, else "NAME":null and "NAME_base64".
void append_text_member(std::string& out, std::string_view name, std::optional<std::string_view> bytes) {
  out += '"';
  out += name;
  out += "\":";
  if (bytes && bytes->find('\0') == std::string_view::npos && schema::is_utf8(*bytes)) {
    return schema::append_string(out, *bytes);
  }
  out += "null";
  if (!bytes) return;
  out.append(",\"").append(name).append("_base64\":");
  schema::append_bytes(out, *bytes);
}

std::string timestamp_text(std::optional<int64_t> millis) {
  if (!millis) return "null";
  std::string text;
  const bool is_spelled = schema::append_timestamp(text, *millis / 1000, *millis % 1000 * 1'000'000, /*is_utc=*/true);
  return is_spelled ? text : std::to_string(*millis);
}

}  // namespace

LineWriter::LineWriter(const QueueSource& source, const std::string& format, schema::Registry* registry)
    : decoder_(decoder_for(source, format, registry)),
      uses_registry_(registry_format(format).has_value()),
      topic_members_('"' + source.origin_key() + R"(":{"topic":")" + source.topic + R"(","partition":)") {}

// Leaves the origin's object open.
void LineWriter::append_origin(const Message& message, std::string& out) {
  if (message.timestamp_ms != last_timestamp_) {
    last_timestamp_ = message.timestamp_ms;
    last_timestamp_text_ = timestamp_text(last_timestamp_);
  }
  out += topic_members_;
  schema::append_integer(out, message.partition);
  out += ",\"offset\":";
  schema::append_integer(out, message.offset);
  out += ",\"timestamp\":";
  out += last_timestamp_text_;
  out += ',';
  append_text_member(out, "key", message.key);
}

void LineWriter::append_record(const Message& message, std::string& out) {
  const size_t start = out.size();
  try {
    decoder_->decode({*message.value, uses_registry_ ? schema_id_header_of(message) : std::nullopt}, out);
  } catch (...) {
    out.resize(start);
    throw;
  }
  out.pop_back();
  if (out.size() > start + 1) out += ',';
  append_origin(message, out);
  out += "}}\n";
}

void LineWriter::append_tombstone(const Message& message, std::string& out) {
  out += '{';
  append_origin(message, out);
  out += ",\"tombstone\":true}}\n";
}

void LineWriter::append_dead_letter(const Message& message, const std::string& problem, std::string& out) {
  out += '{';
  append_text_member(out, "error", problem);
  out += ",\"value_base64\":";
  append_base64_or_null(out, message.value);
  out += ",\"headers\":[";
  for (const auto& header : message.headers()) {
    out += '{';
    append_text_member(out, "name", header.name);
    out += ",\"value_base64\":";
    append_base64_or_null(out, header.value);
    out += "},";
  }
  schema::close_list(out, ']');
  out += ',';
  append_origin(message, out);
  out += "}}\n";
}

}  // namespace filedge::queue
