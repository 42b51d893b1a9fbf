#include <algorithm>
#include <cstring>
#include <set>

#include "base/json.h"
#include "format/schema/avro/avro_schema.h"
#include "format/schema/json_text.h"

namespace filedge::schema::avro {
namespace {

constexpr int kDeepestDefault = 100;

// A default in Avro's binary encoding, so that the decoder spells it as it does any value. Throws Json::exception or
// BadMessage if it is not of its type.
class DefaultEncoder {
 public:
  explicit DefaultEncoder(const AvroSchema& schema) : types_(schema.types) {}

  void write(size_t position, const Json& value, int depth = 0) {
    if (depth > kDeepestDefault) throw BadMessage("a default holds itself");
    const Type& type = types_[position];
    switch (type.kind) {
      case Kind::kNull: return static_cast<void>(value.get<std::nullptr_t>());
      case Kind::kBoolean: bytes += static_cast<char>(value.get<bool>()); return;
      case Kind::kInt:
      case Kind::kLong: return write_integer(value.get<int64_t>());
      case Kind::kFloat: return write_raw(value.get<float>());
      case Kind::kDouble: return write_raw(value.get<double>());
      case Kind::kString: return write_counted(value.get<std::string>());
      case Kind::kBytes: return write_counted(from_latin1(value));
      case Kind::kFixed: bytes += from_latin1(value); return;
      case Kind::kEnum: return write_integer(std::ranges::find(type.labels, dump_json(value)) - type.labels.begin());
      case Kind::kUnion: return write_union(type, value, depth);
      case Kind::kRecord: return write_record(type, value, depth);
      case Kind::kArray:
      case Kind::kMap: return write_items(type, value, depth);
    }
  }

  std::string bytes;

 private:
  void write_integer(int64_t value) {
    uint64_t rest = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
    for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
    bytes += static_cast<char>(rest);
  }

  template <typename Real>
  void write_raw(Real value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void write_counted(const std::string& text) {
    write_integer(std::ssize(text));
    bytes += text;
  }

  // Each character stands for a byte.
  static std::string from_latin1(const std::string& text) {
    std::string raw;
    for (size_t i = 0; i < text.size(); ++i) {
      const auto lead = static_cast<unsigned char>(text[i]);
      raw += lead < 0x80 ? text[i] : static_cast<char>(lead << 6 | (text[++i] & 0x3F));
    }
    return raw;
  }

  void write_union(const Type& type, const Json& value, int depth) {
    const auto fits = [&](size_t branch) { return (types_[branch].kind == Kind::kNull) == value.is_null(); };
    const auto branch = std::ranges::find_if(type.children, fits);
    write_integer(branch - type.children.begin());
    if (branch != type.children.end()) write(*branch, value, depth + 1);
  }

  void write_record(const Type& type, const Json& value, int depth) {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const Name& field = type.fields[i];
      write(type.children[i], value.value(field.name, Json::parse(field.default_json.value_or("null"))), depth + 1);
    }
  }

  void write_items(const Type& type, const Json& items, int depth) {
    if (!items.empty()) write_integer(static_cast<int64_t>(items.size()));
    for (const auto& [key, item] : items.items()) {
      if (type.kind == Kind::kMap) write_counted(key);
      write(type.children[0], item, depth + 1);
    }
    write_integer(0);
  }

  const std::vector<Type>& types_;
};

std::string label_of(const std::string& name) {
  std::string label;
  append_string(label, name);
  return label + ":";
}

std::string_view without_namespace(std::string_view name) { return name.substr(name.rfind('.') + 1); }

bool is_alias(const Name& name, const Name& of) {
  return std::ranges::count(of.aliases, without_namespace(name.name), without_namespace) > 0;
}

bool are_the_same(const Name& one, const Name& other) {
  return without_namespace(one.name) == without_namespace(other.name) || is_alias(one, other) || is_alias(other, one);
}

class Resolver {
 public:
  Resolver(AvroSchema& writer, const AvroSchema& reader, bool keeps_other_names)
      : writer_(writer), reader_(reader), keeps_other_names_(keeps_other_names) {}

  void resolve(size_t position, size_t reader_position) {
    Type& written = writer_.types[position];
    const Type& wanted = reader_.types[reader_position];
    if (written.kind == Kind::kUnion) {
      for (const size_t branch : written.children) resolve(branch, reader_position);
    } else if (wanted.kind == Kind::kUnion) {
      const auto is_its_own = [&](size_t branch) {
        return reader_.types[branch].kind == written.kind && are_the_same(written.name, reader_.types[branch].name);
      };
      const auto own = std::ranges::find_if(wanted.children, is_its_own);
      if (own != wanted.children.end()) return resolve(position, *own);
      for (const size_t branch : wanted.children) resolve(position, branch);
    } else if (is_plain_bytes(written) && is_plain_bytes(wanted)) {
      written.kind = wanted.kind;
    } else if (written.kind == wanted.kind && (written.kind == Kind::kArray || written.kind == Kind::kMap)) {
      resolve(written.children[0], wanted.children[0]);
    } else if (written.kind == Kind::kRecord && wanted.kind == Kind::kRecord &&
               are_the_same(written.name, wanted.name)) {
      if (resolved_.insert(position).second) resolve_record(written, wanted, position == writer_.root);
    }
  }

 private:
  static bool is_plain_bytes(const Type& type) {
    return (type.kind == Kind::kString || type.kind == Kind::kBytes) && type.logical == Logical::kNone;
  }

  // For each of the reader's fields. A name counts before an alias.
  static std::vector<std::optional<size_t>> pair_fields(const Type& written, const Type& wanted) {
    std::vector<std::optional<size_t>> pairs(wanted.fields.size());
    for (const bool by_alias : {false, true}) {
      for (size_t own = 0; own < written.fields.size(); ++own) {
        for (size_t i = 0; i < pairs.size() && std::ranges::count(pairs, own) == 0; ++i) {
          const Name& field = written.fields[own];
          if (!pairs[i] && (by_alias ? are_the_same(field, wanted.fields[i]) : field.name == wanted.fields[i].name))
            pairs[i] = own;
        }
      }
    }
    return pairs;
  }

  void resolve_record(Type& written, const Type& wanted, bool is_outermost) {
    const std::vector<std::optional<size_t>> pairs = pair_fields(written, wanted);
    std::vector<std::vector<std::string>> other_names;
    for (const Name& field : written.fields) other_names.emplace_back(field.aliases).push_back(field.name);
    std::set<std::string> taken(wanted.labels.begin(), wanted.labels.end());
    for (size_t i = 0; i < pairs.size(); ++i) {
      const Name& field = wanted.fields[i];
      if (pairs[i]) {
        written.labels[*pairs[i]] = wanted.labels[i];
        std::ranges::copy(field.aliases, std::back_inserter(other_names[*pairs[i]]));
        resolve(written.children[*pairs[i]], wanted.children[i]);
      } else if (const std::optional<std::string> value = default_of(field, wanted.children[i])) {
        written.defaults += wanted.labels[i] + *value + ",";
      }
    }
    if (!keeps_other_names_ || !is_outermost) return;
    taken.insert(written.labels.begin(), written.labels.end());
    std::vector<std::vector<std::string>> labels(other_names.size());
    for (size_t i = 0; i < labels.size(); ++i) {
      for (const std::string& name : other_names[i]) {
        if (taken.insert(label_of(name)).second) labels[i].push_back(label_of(name));
      }
    }
    if (!std::ranges::all_of(labels, &std::vector<std::string>::empty)) written.other_labels = std::move(labels);
  }

  // Registries take a default that is not of its type, and that counts as none.
  std::optional<std::string> default_of(const Name& field, size_t position) const {
    if (!field.default_json) return std::nullopt;
    try {
      DefaultEncoder encoder(reader_);
      encoder.write(position, Json::parse(*field.default_json));
      std::string text;
      decode({reader_.types, position}, encoder.bytes, text);
      return text;
    } catch (const Json::exception&) {
      return std::nullopt;
    } catch (const BadMessage&) {
      return std::nullopt;
    }
  }

  AvroSchema& writer_;
  const AvroSchema& reader_;
  bool keeps_other_names_;
  std::set<size_t> resolved_;
};

}  // namespace

void resolve(AvroSchema& writer, const AvroSchema& reader, bool keeps_other_names) {
  Resolver(writer, reader, keeps_other_names).resolve(writer.root, reader.root);
}

}  // namespace filedge::schema::avro
