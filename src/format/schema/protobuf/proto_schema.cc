#include "format/schema/protobuf/proto_schema.h"

#include <absl/log/globals.h>
#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <functional>
#include <map>
#include <set>

#include "base/base64.h"
#include "base/text.h"
#include "format/schema/protobuf/protobuf_internal.h"

namespace filedge::schema::protobuf {
namespace {

namespace pb = google::protobuf;

// Keeps the first complaint of the parser or of the pool.
class FirstError : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  void RecordError(int line, pb::io::ColumnNumber /*column*/, absl::string_view message) override {
    if (text.empty()) text = fmt::format("line {}: {}", line + 1, printable(message));
  }
  void RecordError(absl::string_view /*file*/, absl::string_view element, const pb::Message* /*descriptor*/,
                   ErrorLocation /*location*/, absl::string_view message) override {
    if (text.empty()) text = fmt::format("{}: {}", printable(element), printable(message));
  }

  std::string text;
};

pb::FileDescriptorProto parse_file(std::string_view text) {
  pb::FileDescriptorProto file;
  if (const auto bytes = from_base64(text); bytes && file.ParseFromString(*bytes)) return file;

  file.Clear();
  FirstError error;
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokenizer(&input, &error);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&error);
  if (!parser.Parse(&tokenizer, &file) || !error.text.empty()) throw BadSchema(error.text);
  return file;
}

DecodedField::Kind kind_of(const pb::FieldDescriptor& field) {
  using Field = pb::FieldDescriptor;
  using Kind = DecodedField::Kind;
  if (field.is_repeated()) return Kind::kNested;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT32:
    case Field::CPPTYPE_INT64:
    case Field::CPPTYPE_UINT32: return Kind::kInteger;
    case Field::CPPTYPE_UINT64: return Kind::kUnsigned64;
    case Field::CPPTYPE_DOUBLE:
    case Field::CPPTYPE_FLOAT: return Kind::kReal;
    case Field::CPPTYPE_BOOL: return Kind::kBoolean;
    case Field::CPPTYPE_ENUM:
    case Field::CPPTYPE_STRING: return field.type() == Field::TYPE_BYTES ? Kind::kBase64 : Kind::kText;
    case Field::CPPTYPE_MESSAGE: break;
  }
  const pb::Descriptor& type = *field.message_type();
  if (type.file()->name() == "google/protobuf/wrappers.proto") return kind_of(*type.field(0));
  const std::map<std::string_view, Kind> scalars{{"google.protobuf.Timestamp", Kind::kTimestamp},
                                                 {"google.type.Date", Kind::kDate},
                                                 {"google.type.TimeOfDay", Kind::kTime},
                                                 {"confluent.type.Decimal", Kind::kDecimal}};
  const auto found = scalars.find(type.full_name());
  return found == scalars.end() ? Kind::kNested : found->second;
}

}  // namespace

class ProtoSchema::Types {
 public:
  Types(std::string_view text, const std::vector<Dependency>& dependencies) {
    // The library would log what we report ourselves.
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
    for (const Dependency& dependency : dependencies) texts_[dependency.name] = dependency.text;
    root_ = build("(schema)", parse_file(text));
  }

  const pb::FileDescriptor& root() const { return *root_; }

  // Null if there is no such type.
  const pb::Message* prototype(std::string_view full_name) {
    const pb::Descriptor* type = pool_.FindMessageTypeByName(full_name);
    return type ? factory_.GetPrototype(type) : nullptr;
  }

  pb::Message& scratch_message(const std::vector<int64_t>& indexes) {
    const pb::Descriptor* type = nullptr;
    for (const int64_t index : indexes) {
      const int count = type == nullptr ? root_->message_type_count() : type->nested_type_count();
      if (index < 0 || index >= count) throw BadMessage("it names a message type that its schema lacks");
      type =
          type == nullptr ? root_->message_type(static_cast<int>(index)) : type->nested_type(static_cast<int>(index));
    }
    auto& message = scratch_[type];
    if (!message) message.reset(factory_.GetPrototype(type)->New());
    return *message;
  }

 private:
  const pb::FileDescriptor* build(const std::string& name, pb::FileDescriptorProto file) {
    file.set_name(name);
    for (const std::string& imported : file.dependency()) {
      if (started_.insert(imported).second) build(imported, find_import(imported));
    }
    FirstError error;
    const pb::FileDescriptor* built = pool_.BuildFileCollectingErrors(file, &error);
    if (built == nullptr) throw BadSchema(error.text.empty() ? quote(name) + " imports itself" : error.text);
    return built;
  }

  pb::FileDescriptorProto find_import(const std::string& name) const {
    if (const pb::FileDescriptor* built_in = pb::DescriptorPool::generated_pool()->FindFileByName(name)) {
      pb::FileDescriptorProto file;
      built_in->CopyTo(&file);
      return file;
    }
    if (const auto found = texts_.find(name); found != texts_.end()) return parse_file(found->second);
    if (const auto text = known_import(name)) return parse_file(*text);
    throw BadSchema(fmt::format("it imports {}, which is not among its references", quote(name)));
  }

  std::map<std::string, std::string> texts_;
  std::set<std::string> started_;
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  const pb::FileDescriptor* root_ = nullptr;
  std::map<const pb::Descriptor*, std::unique_ptr<pb::Message>> scratch_;
};

ProtoSchema::ProtoSchema(std::string_view text, const std::vector<Dependency>& dependencies)
    : types_(std::make_unique<Types>(text, dependencies)) {}

ProtoSchema::~ProtoSchema() = default;

std::vector<DecodedField> ProtoSchema::fields(const std::string& message) const {
  const pb::Message* found = types_->prototype(message);
  if (!found) found = types_->prototype(fmt::format("{}.{}", types_->root().package(), message));
  if (!found)
    throw BadSchema("it has no message " + quote(message) + "." + did_you_mean(message, outermost_messages()));
  const pb::Descriptor& type = *found->GetDescriptor();
  std::vector<DecodedField> fields;
  fields.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) {
    fields.push_back({std::string(type.field(i)->name()), kind_of(*type.field(i))});
  }
  return fields;
}

bool ProtoSchema::has_several_messages() const { return types_->root().message_type_count() > 1; }

std::vector<std::string> ProtoSchema::outermost_messages() const {
  const pb::FileDescriptor& file = types_->root();
  std::set<const pb::Descriptor*> held;
  const std::function<void(const pb::Descriptor&, const pb::Descriptor&)> note = [&](const auto& type,
                                                                                     const auto& top) {
    for (int i = 0; i < type.field_count(); ++i) {
      if (type.field(i)->message_type() != &top) held.insert(type.field(i)->message_type());
    }
    for (int i = 0; i < type.nested_type_count(); ++i) note(*type.nested_type(i), top);
  };
  for (int i = 0; i < file.message_type_count(); ++i) note(*file.message_type(i), *file.message_type(i));
  std::vector<std::string> names;
  for (int i = 0; i < file.message_type_count(); ++i) {
    if (!held.contains(file.message_type(i))) names.emplace_back(file.message_type(i)->full_name());
  }
  return names;
}

void ProtoSchema::read_as(std::shared_ptr<ProtoSchema> reader, bool keeps_other_names) {
  reader_ = std::move(reader);
  keeps_other_names_ = keeps_other_names;
}

std::string_view ProtoSchema::decode(const std::vector<int64_t>& indexes, std::string_view bytes, std::string& out) {
  pb::Message& message = types_->scratch_message(indexes);
  if (!message.ParseFromString(bytes)) {
    throw BadMessage(fmt::format("it is not a valid {}", quote(message.GetDescriptor()->full_name())));
  }
  const std::string_view type = message.GetDescriptor()->full_name();
  append_message(out, message, reader_ ? reader_->types_->prototype(type) : nullptr, keeps_other_names_);
  return type;
}

}  // namespace filedge::schema::protobuf
