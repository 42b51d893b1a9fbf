// A parsed Avro schema, and decoding by it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema/connect_types.h"
#include "format/schema/schema.h"

namespace filedge::schema::avro {

enum class Kind {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kRecord,
  kEnum,
  kArray,
  kMap,
  kUnion,
  kFixed
};

enum class Logical { kNone, kDecimal, kBigDecimal, kUuid, kClock, kDuration };

// A named type, or a field of a record.
struct Name {
  std::string name;  // a type's is its full one
  std::vector<std::string> aliases;
  std::optional<std::string> default_json;
};

struct Type {
  Kind kind = Kind::kNull;
  Logical logical = Logical::kNone;
  int64_t size = 0;       // of a fixed
  int64_t precision = 0;  // these two of a decimal
  int64_t scale = 0;
  Clock clock;
  std::string connect_name;  // by which Kafka Connect knows it
  Name name;
  std::vector<Name> fields;
  // Positions in AvroSchema::types: a record's fields, a union's branches, or the item of an array or map.
  std::vector<size_t> children;
  // Ready to write: `"name":` for each field, or `"symbol"` for each symbol.
  std::vector<std::string> labels;
  // What `resolve` adds to a record: the labels under which each field is repeated, and members that it lacks.
  std::vector<std::vector<std::string>> other_labels;
  std::string defaults;
};

struct AvroSchema {
  std::vector<Type> types;
  size_t root = 0;
};

// Throws BadSchema. A logical type that is unknown or misapplied is ignored, as the specification demands.
AvroSchema parse_schema(std::string_view text, const std::vector<Dependency>& dependencies = {});

// Takes the integers that Kafka Connect names as dates and times for those.
void apply_connect_types(AvroSchema& schema);

// Makes `writer` decode as Avro's resolution would for `reader`: fields get their names there, and those that it lacks
// their defaults. Nothing is dropped, and an alias of the writer's counts too. With `keeps_other_names`, the outermost
// fields also appear under their earlier and later names.
void resolve(AvroSchema& writer, const AvroSchema& reader, bool keeps_other_names);

// Appends, as JSON, the one value that `bytes` hold in Avro's binary encoding. Throws BadMessage.
void decode(const AvroSchema& schema, std::string_view bytes, std::string& out,
            size_t largest_json = kLargestJsonBytes);

// For `bytes` that can be decoded. Where the schema is a union, that of the branch which they hold.
std::string_view name_of_record(const AvroSchema& schema, std::string_view bytes);

}  // namespace filedge::schema::avro
