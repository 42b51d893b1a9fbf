#include <fmt/format.h>

#include <utility>

#include "format/schema/avro/avro_schema.h"
#include "format/schema/byte_reader.h"
#include "format/schema/json_text.h"

namespace filedge::schema::avro {
namespace {

constexpr int kDeepest = 1000;

class ValueWriter {
 public:
  ValueWriter(const AvroSchema& schema, std::string_view bytes, std::string& out, size_t largest_json)
      : types_(schema.types), in_(bytes), out_(out), start_(out.size()), largest_json_(largest_json) {}

  void write_whole(size_t root) {
    write(root, 0);
    check_size(out_.size() - start_, largest_json_);
    if (!in_.rest().empty()) throw BadMessage("it goes on after its last field");
  }

 private:
  void write(size_t position, int depth) {
    const Type& type = types_[position];
    switch (type.kind) {
      case Kind::kNull: out_ += "null"; return;
      case Kind::kBoolean: return write_boolean();
      case Kind::kInt:
      case Kind::kLong: return write_integer(type);
      case Kind::kFloat: return append_real(out_, in_.little_endian<float>());
      case Kind::kDouble: return append_real(out_, in_.little_endian<double>());
      case Kind::kString: return append_string(out_, in_.counted_bytes());
      case Kind::kBytes: return write_bytes(type, in_.counted_bytes());
      case Kind::kFixed: return write_bytes(type, in_.take(type.size));
      case Kind::kEnum: out_ += type.labels[read_choice(type.labels.size())]; return;
      case Kind::kUnion: return write(type.children[read_choice(type.children.size())], depth);
      case Kind::kRecord: return write_record(type, deeper(depth));
      case Kind::kArray:
      case Kind::kMap: return write_blocks(type, deeper(depth));
    }
  }

  static int deeper(int depth) {
    if (depth == kDeepest) throw BadMessage("it is nested deeper than the limit of 1,000");
    return depth + 1;
  }

  size_t read_choice(size_t choices) {
    const auto choice = static_cast<uint64_t>(in_.zigzag());
    if (choice >= choices) throw BadMessage("it names a union branch or enum symbol that its schema lacks");
    return choice;
  }

  void write_boolean() {
    const uint8_t value = in_.byte();
    if (value > 1) throw BadMessage("a boolean in it is neither 0 nor 1");
    out_ += value == 1 ? "true" : "false";
  }

  // A date or time that ISO 8601 cannot spell stays a number.
  void write_integer(const Type& type) {
    const int64_t value = in_.zigzag();
    if (type.kind == Kind::kInt && !std::in_range<int32_t>(value)) throw BadMessage("an int in it has over 32 bits");
    if (type.logical == Logical::kNone || !append_reading(out_, type.clock, value)) append_integer(out_, value);
  }

  void write_bytes(const Type& type, std::string_view bytes) {
    switch (type.logical) {
      case Logical::kDecimal: return append_decimal(out_, bytes, type.scale);
      case Logical::kBigDecimal: return write_big_decimal(ByteReader(bytes));
      case Logical::kUuid: return append_string(out_, format_uuid(bytes));
      case Logical::kDuration: return write_duration(ByteReader(bytes));
      default: return append_bytes(out_, bytes);
    }
  }

  void write_big_decimal(ByteReader parts) {
    const std::string_view unscaled = parts.counted_bytes();
    append_decimal(out_, unscaled, parts.zigzag());
    if (!parts.rest().empty()) throw BadMessage("a decimal in it goes on after its scale");
  }

  void write_duration(ByteReader parts) {
    const auto months = parts.little_endian<uint32_t>();
    const auto days = parts.little_endian<uint32_t>();
    const auto milliseconds = parts.little_endian<uint32_t>();
    out_ += fmt::format(R"({{"months":{},"days":{},"milliseconds":{}}})", months, days, milliseconds);
  }

  // Values can take no bytes at all, so it is the size of the JSON that bounds the work.
  void end_item() {
    out_ += ',';
    check_size(out_.size() - start_, largest_json_);
  }

  void write_record(const Type& type, int depth) {
    out_ += '{';
    for (size_t field = 0; field < type.children.size(); ++field) {
      out_ += type.labels[field];
      const size_t start = out_.size();
      write(type.children[field], depth);
      end_item();
      if (depth == 1 && !type.other_labels.empty()) repeat(out_.substr(start), type.other_labels[field]);
    }
    out_ += type.defaults;
    close_list(out_, '}');
  }

  void repeat(const std::string& value, const std::vector<std::string>& labels) {
    for (const std::string& label : labels) out_.append(label).append(value);
  }

  // A negative count is followed by the block's size in bytes.
  uint64_t read_block_count() {
    const int64_t count = in_.zigzag();
    if (count >= 0) return count;
    in_.zigzag();
    return 0 - static_cast<uint64_t>(count);
  }

  void write_blocks(const Type& type, int depth) {
    const bool is_map = type.kind == Kind::kMap;
    out_ += is_map ? '{' : '[';
    while (uint64_t count = read_block_count()) {
      for (; count > 0; --count) {
        if (is_map) {
          append_string(out_, in_.counted_bytes());
          out_ += ':';
        }
        write(type.children[0], depth);
        end_item();
      }
    }
    close_list(out_, is_map ? '}' : ']');
  }

  const std::vector<Type>& types_;
  ByteReader in_;
  std::string& out_;
  size_t start_;
  size_t largest_json_;
};

}  // namespace

void decode(const AvroSchema& schema, std::string_view bytes, std::string& out, size_t largest_json) {
  ValueWriter(schema, bytes, out, largest_json).write_whole(schema.root);
}

std::string_view name_of_record(const AvroSchema& schema, std::string_view bytes) {
  const Type& root = schema.types[schema.root];
  return root.kind == Kind::kUnion ? schema.types[root.children[ByteReader(bytes).zigzag()]].name.name : root.name.name;
}

}  // namespace filedge::schema::avro
