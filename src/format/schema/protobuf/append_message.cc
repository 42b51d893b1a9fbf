#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/unknown_field_set.h>

#include <chrono>
#include <map>

#include "format/schema/json_text.h"
#include "format/schema/protobuf/protobuf_internal.h"
#include "format/schema/schema.h"

namespace filedge::schema::protobuf {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

// One value: a singular field, or an element of a repeated one.
struct Slot {
  const pb::Message& message;
  const Field* field;
  std::optional<int> element;
  const pb::Message* reader = nullptr;  // for a value that is a message

  template <typename Singular, typename Repeated>
  decltype(auto) get(Singular singular, Repeated repeated) const {
    const pb::Reflection* reflection = message.GetReflection();
    return element ? (reflection->*repeated)(message, field, *element) : (reflection->*singular)(message, field);
  }
};

// A schema can give a well-known name to a message of another shape.
bool has_shape(const pb::Descriptor& type, std::initializer_list<Field::CppType> fields) {
  if (std::cmp_not_equal(type.field_count(), fields.size())) return false;
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->is_repeated() || type.field(i)->cpp_type() != fields.begin()[i]) return false;
  }
  return true;
}

class MessageWriter {
 public:
  explicit MessageWriter(std::string& out) : out_(out), start_(out.size()) {}

  void write_message(const pb::Message& message, const pb::Message* reader, bool keeps_other_names = false) {
    const bool is_plain = message.GetReflection()->GetUnknownFields(message).empty();
    if (!is_plain || !write_well_known(message)) write_object(message, reader, keeps_other_names);
    check_size(out_.size() - start_);
  }

 private:
  // An empty message of the field's type, if that is a message.
  static const pb::Message* prototype_of(const pb::Message* reader, const Field* field) {
    if (!reader || !field || field->cpp_type() != Field::CPPTYPE_MESSAGE) return nullptr;
    return reader->GetReflection()->GetMessageFactory()->GetPrototype(field->message_type());
  }

  // Fields are the same by their numbers. No name is written twice, also where it has passed to another number.
  void write_fields_as(const pb::Message& reader, const pb::Message& message, bool keeps_other_names) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const pb::Descriptor& wanted = *reader.GetDescriptor();
    for (int i = 0; i < wanted.field_count(); ++i) {
      const Field* field = wanted.field(i);
      const Field* own = type.FindFieldByNumber(field->number());
      const Field* namesake = type.FindFieldByName(field->name());
      if (!own && namesake && !wanted.FindFieldByNumber(namesake->number())) own = namesake;
      write_member(field->name(), own ? message : reader, own ? own : field, prototype_of(&reader, field));
    }
    for (int i = 0; i < type.field_count(); ++i) {
      const Field* own = type.field(i);
      const Field* same = wanted.FindFieldByNumber(own->number());
      if (!wanted.FindFieldByName(own->name()) && (!same || keeps_other_names))
        write_member(own->name(), message, own, prototype_of(&reader, same));
    }
  }

  void write_object(const pb::Message& message, const pb::Message* reader, bool keeps_other_names) {
    const pb::Descriptor& type = *message.GetDescriptor();
    out_ += '{';
    if (reader) write_fields_as(*reader, message, keeps_other_names);
    for (int i = 0; !reader && i < type.field_count(); ++i) write_member(type.field(i)->name(), message, type.field(i));
    if (type.extension_range_count() > 0) {
      for (const Field* field : fields_set_in(message)) {
        if (field->is_extension()) write_member(fmt::format("[{}]", field->full_name()), message, field);
      }
    }
    if (const auto& unknown = message.GetReflection()->GetUnknownFields(message); !unknown.empty()) {
      std::string bytes;
      if (!unknown.SerializeToString(&bytes)) throw BadMessage("its unknown fields cannot be kept");
      out_ += "\"_unknown_fields\":";
      append_bytes(out_, bytes);
    }
    close_list(out_, '}');
  }

  static std::vector<const Field*> fields_set_in(const pb::Message& message) {
    std::vector<const Field*> fields;
    message.GetReflection()->ListFields(message, &fields);
    return fields;
  }

  void write_member(std::string_view name, const pb::Message& message, const Field* field,
                    const pb::Message* reader = nullptr) {
    append_string(out_, name);
    out_ += ':';
    write_field(message, field, reader);
    out_ += ',';
  }

  void write_field(const pb::Message& message, const Field* field, const pb::Message* reader = nullptr) {
    if (field->is_map()) return write_map(message, field, reader);
    if (field->is_repeated()) return write_list(message, field, reader);
    if (field->has_presence() && !field->has_default_value() && !message.GetReflection()->HasField(message, field)) {
      out_ += "null";
    } else {
      write_value({message, field, std::nullopt, reader});
    }
  }

  void write_list(const pb::Message& message, const Field* field, const pb::Message* reader) {
    out_ += '[';
    for (int i = 0, count = message.GetReflection()->FieldSize(message, field); i < count; ++i) {
      write_value({message, field, i, reader});
      out_ += ',';
    }
    close_list(out_, ']');
  }

  void write_map(const pb::Message& message, const Field* field, const pb::Message* entry_reader) {
    const pb::Message* reader =
        prototype_of(entry_reader, entry_reader ? entry_reader->GetDescriptor()->map_value() : nullptr);
    std::map<std::string, const pb::Message*> entries;
    for (int i = 0, count = message.GetReflection()->FieldSize(message, field); i < count; ++i) {
      const pb::Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, i);
      std::string key;
      MessageWriter(key).write_value({entry, field->message_type()->map_key()});
      entries[key.starts_with('"') ? key : '"' + key + '"'] = &entry;
    }
    out_ += '{';
    for (const auto& [key, entry] : entries) {
      out_ += key + ':';
      write_value({*entry, field->message_type()->map_value(), std::nullopt, reader});
      out_ += ',';
    }
    close_list(out_, '}');
  }

  void write_value(const Slot& slot) {
    using R = pb::Reflection;
    switch (slot.field->cpp_type()) {
      case Field::CPPTYPE_INT32: return append_integer(out_, slot.get(&R::GetInt32, &R::GetRepeatedInt32));
      case Field::CPPTYPE_INT64: return append_integer(out_, slot.get(&R::GetInt64, &R::GetRepeatedInt64));
      case Field::CPPTYPE_UINT32: return append_integer(out_, slot.get(&R::GetUInt32, &R::GetRepeatedUInt32));
      case Field::CPPTYPE_UINT64: out_ += std::to_string(slot.get(&R::GetUInt64, &R::GetRepeatedUInt64)); return;
      case Field::CPPTYPE_DOUBLE: return append_real(out_, slot.get(&R::GetDouble, &R::GetRepeatedDouble));
      case Field::CPPTYPE_FLOAT: return append_real(out_, slot.get(&R::GetFloat, &R::GetRepeatedFloat));
      case Field::CPPTYPE_BOOL: out_ += slot.get(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false"; return;
      case Field::CPPTYPE_ENUM: return write_enum(slot.field, slot.get(&R::GetEnumValue, &R::GetRepeatedEnumValue));
      case Field::CPPTYPE_STRING: {
        const std::string text = slot.get(&R::GetString, &R::GetRepeatedString);
        return slot.field->type() == Field::TYPE_BYTES ? append_bytes(out_, text) : append_string(out_, text);
      }
      case Field::CPPTYPE_MESSAGE: {
        const R& reflection = *slot.message.GetReflection();
        return write_message(slot.element ? reflection.GetRepeatedMessage(slot.message, slot.field, *slot.element)
                                          : reflection.GetMessage(slot.message, slot.field),
                             slot.reader);
      }
    }
  }

  void write_enum(const Field* field, int number) {
    if (field->enum_type()->full_name() == "google.protobuf.NullValue") {
      out_ += "null";
    } else if (const auto* value = field->enum_type()->FindValueByNumber(number)) {
      append_string(out_, value->name());
    } else {
      append_integer(out_, number);
    }
  }

  // Returns false, having written nothing, for a message that has no simpler form.
  bool write_well_known(const pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const std::string_view file = type.file()->name();
    if (file == "google/protobuf/wrappers.proto" || file == "google/protobuf/struct.proto") {
      const std::vector<const Field*> chosen = fields_set_in(message);
      write_field(message, chosen.empty() ? type.field(0) : chosen[0]);
      return true;
    }
    return write_scalar_type(message, type, *message.GetReflection());
  }

  bool write_scalar_type(const pb::Message& message, const pb::Descriptor& type, const pb::Reflection& reflection) {
    constexpr auto kInt = Field::CPPTYPE_INT32;
    const auto number = [&](int field) { return int64_t{reflection.GetInt32(message, type.field(field))}; };
    const std::string_view name = type.full_name();
    if (name == "google.protobuf.Timestamp" && has_shape(type, {Field::CPPTYPE_INT64, kInt})) {
      return append_timestamp(out_, reflection.GetInt64(message, type.field(0)), number(1), /*is_utc=*/true);
    }
    if (name == "google.type.Date" && has_shape(type, {kInt, kInt, kInt})) {
      return write_date(number(0), number(1), number(2));
    }
    if (name == "google.type.TimeOfDay" && has_shape(type, {kInt, kInt, kInt, kInt})) {
      const bool on_clock = number(0) >= 0 && number(1) >= 0 && number(1) < 60 && number(2) >= 0 && number(2) < 60;
      return on_clock && append_time(out_, (number(0) * 60 + number(1)) * 60 + number(2), number(3));
    }
    if (name == "confluent.type.Decimal" && has_shape(type, {Field::CPPTYPE_STRING, Field::CPPTYPE_UINT32, kInt})) {
      append_decimal(out_, reflection.GetString(message, type.field(0)), number(2));
      return true;
    }
    return false;
  }

  bool write_date(int64_t year, int64_t month, int64_t day) {
    namespace chrono = std::chrono;
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return false;
    const auto date = chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
    return date.ok() && append_date(out_, chrono::sys_days(date).time_since_epoch().count());
  }

  std::string& out_;
  size_t start_;
};

}  // namespace

void append_message(std::string& out, const pb::Message& message, const pb::Message* reader, bool keeps_other_names) {
  MessageWriter(out).write_message(message, reader, keeps_other_names);
}

}  // namespace filedge::schema::protobuf
