#include "streamt/deploy/landing_columns.h"

#include <algorithm>

#include "base/text.h"
#include "ingest/pipeline/names.h"
#include "streamt/project/contract.h"
#include "streamt/project/nested_columns.h"

namespace filedge::deploy {
namespace {

using pipeline::ColumnType;
using pipeline::TypeId;
using project::sql::Type;
using Kind = Type::Kind;
using Fields = std::vector<project::Column>;

ColumnType column_type_of(const Type& type) {
  if (type.is_integer()) return {TypeId::kInteger};
  if (type.is_timestamp()) return {TypeId::kTimestamp};
  switch (type.kind) {
    case Kind::kBoolean: return {TypeId::kBoolean};
    case Kind::kFloat:
    case Kind::kDouble: return {TypeId::kFloat};
    case Kind::kDate: return {TypeId::kDate};
    // Text keeps every digit of a number that has no fixed scale.
    case Kind::kDecimal:
      return type.precision == 0 ? ColumnType() : ColumnType{TypeId::kDecimal, type.precision, type.scale};
    case Kind::kArray:
    case Kind::kMultiset:
    case Kind::kMap:
    case Kind::kRow: return {TypeId::kJson};
    default: return {TypeId::kString};
  }
}

// The schema knows best what the messages hold. The source's own type counts where the schema is vaguer.
void choose_type(const std::optional<Type>& declared, const std::optional<Type>& decoded, pipeline::Column& column) {
  column.type = column_type_of(decoded.value_or(declared.value_or(Type())));
  if (!declared || !decoded) return;
  const bool is_loose_number =
      decoded->kind == Kind::kDouble || (decoded->kind == Kind::kDecimal && decoded->precision == 0);
  if (decoded->kind == Kind::kString || (is_loose_number && declared->kind == Kind::kDecimal)) {
    column.type = column_type_of(*declared);
  } else if (decoded->kind == Kind::kBigInt && declared->is_timestamp()) {
    column.type = {TypeId::kTimestamp};
    column.epoch = pipeline::EpochUnit::kMilliseconds;
  }
}

// Where Debezium's JSON has no schema, only the source's own type can say how a value is coded.
void decode_as_declared(const Type& declared, const std::optional<Type>& seen, pipeline::Column& column) {
  column.type = column_type_of(declared);
  column.epoch.reset();
  const Kind kind = seen.value_or(Type{declared.kind == Kind::kTimestamp ? Kind::kBigInt : Kind::kString}).kind;
  if (declared.kind == Kind::kDecimal && kind == Kind::kBytes) column.base64_scale = declared.scale;
  if (declared.is_timestamp() && kind == Kind::kBigInt)
    column.epoch = declared.precision > 3 ? pipeline::EpochUnit::kMicroseconds : pipeline::EpochUnit::kMilliseconds;
}

void protect(const project::Source& source, const LandingKeys& keys, bool is_key, pipeline::Column& column) {
  const auto disclosure = project::disclosure_of(source, column.source);
  if (!disclosure) return;
  // A hash of the whole would also destroy the harmless fields beside a sensitive one.
  // But rows cannot be matched by what is encrypted.
  const bool encrypts = !is_key && (disclosure->column->classification == project::Classification::kHighlySensitive ||
                                    disclosure->way != project::Disclosure::Way::kSame);
  (encrypts ? column.encrypt : column.hash) = pipeline::KeyReference{encrypts ? keys.encrypt : keys.hash};
  if (encrypts || column.type.id == TypeId::kJson) {
    column.type = {TypeId::kString};
    column.epoch.reset();
  }
}

const project::Column* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &project::Column::name);
  return found == fields.end() ? nullptr : &*found;
}

void check_against_schema(const project::Source& source, const Fields& fields, project::Diagnostics& diagnostics) {
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &project::Column::name);
  for (const project::Column& column : source.columns) {
    const std::string outermost = column.name.substr(0, column.name.find_first_of(".["));
    if (column.proctime || find_field(fields, column.name) != nullptr || find_field(fields, outermost) != nullptr)
      continue;
    const std::string problem = "the schema has no field " + quote(outermost);
    const std::string suggestion = did_you_mean(outermost, names);
    if (column.is_sensitive()) {
      diagnostics.error(project::code::kColumnNotFound, column.location,
                        problem + ", so this classification would protect nothing." + suggestion);
    } else {
      diagnostics.warn(project::code::kColumnMissing, column.location, problem + ", so it will be NULL." + suggestion);
    }
  }
}

// The schema's fields in their order, then whatever else the source lists.
std::vector<std::string> paths_to_land(const project::Source& source, const Fields& fields) {
  std::vector<std::string> paths(fields.size());
  std::ranges::transform(fields, paths.begin(), &project::Column::name);
  for (const project::Column& column : source.columns) {
    if (!column.proctime && !column.implied && find_field(fields, column.name) == nullptr) paths.push_back(column.name);
  }
  std::erase(paths, "");
  return paths;
}

// The source as it would be declared if its messages were the rows in them.
project::Source as_rows(project::Source source) {
  Fields columns;
  const auto merge = [&](project::Column column) {
    const auto known = std::ranges::find(columns, column.name, &project::Column::name);
    if (known == columns.end()) return columns.push_back(std::move(column));
    known->classification = std::max(known->classification, column.classification);
    if (column.type) known->type = column.type;
  };
  for (project::Column& column : source.columns) {
    if (column.name.starts_with("payload.")) column.name.erase(0, column.name.find('.') + 1);
    const std::string outermost = column.name.substr(0, column.name.find('.'));
    if (outermost == "after" || outermost == "before") {
      if (column.name == outermost) continue;
      column.name.erase(0, outermost.size() + 1);
      merge(column);
    } else if (!starts_with_any(outermost, {"ts_ms", "ts_us", "ts_ns"}) && outermost != "op" && outermost != "source" &&
               outermost != "transaction" && outermost != "schema" && outermost != "payload") {
      merge(column);
    }
  }
  source.columns = std::move(columns);
  return source;
}

// Where a whole side of the change is classified, each field of the row is.
void classify_rows(const Fields& fields, project::Source& source) {
  for (const project::Column& side : Fields(source.columns)) {
    if (!side.is_sensitive() || (side.name != "after" && side.name != "before" && side.name != "payload")) continue;
    for (const project::Column& field : fields)
      source.columns.push_back(
          {.name = "after." + field.name, .classification = side.classification, .location = side.location});
  }
}

}  // namespace

std::vector<pipeline::Column> landing_columns(project::Source source, const TopicShape& shape, const LandingKeys& keys,
                                              project::Diagnostics& diagnostics) {
  project::spread_classifications(source.columns, shape.as_written);
  const Fields known = shape.fields.value_or(Fields());
  if (shape.envelope == pipeline::Envelope::kDebezium) {
    classify_rows(known, source);
    source = as_rows(std::move(source));
  }
  if (shape.fields) check_against_schema(source, known, diagnostics);
  const std::vector<std::string> paths = paths_to_land(source, known);
  if (paths.empty()) {
    throw project::Refusal(project::code::kColumnsNeeded,
                           quote(source.name) + " has no columns to land. List them, or give it a schema.",
                           source.location);
  }

  pipeline::DestNames names;
  const auto origin = [&](const std::string& path, TypeId type, bool required) {
    return pipeline::Column{.source = path, .dest = names.add(path), .type = {type}, .required = required};
  };
  std::vector origins{origin("_kafka.partition", TypeId::kInteger, true),
                      origin("_kafka.offset", TypeId::kInteger, true),
                      origin("_kafka.timestamp", TypeId::kTimestamp, false)};

  // An envelope brings columns of its own for these.
  if (shape.envelope != pipeline::Envelope::kNone) origins.clear();
  std::vector<pipeline::Column> columns;
  for (const project::Column& key : shape.key_fields) {
    protect(source, keys, /*is_key=*/true, columns.emplace_back(origin(key.name, TypeId::kString, true)));
  }
  for (const std::string& path : paths) {
    const project::Column* listed = source.find_column(path);
    const project::Column* field = find_field(known, path);
    // What only the schema requires, a message of one of its earlier versions may lack.
    pipeline::Column column{.source = path, .dest = names.add(path), .required = listed != nullptr && listed->required};
    const project::Column unlisted{.name = path};
    choose_type(source.stored_type(listed != nullptr ? *listed : unlisted),
                field != nullptr ? field->type : std::nullopt, column);
    if (shape.are_guessed && listed != nullptr && listed->type)
      decode_as_declared(*listed->type, field != nullptr ? field->type : std::nullopt, column);
    protect(source, keys, std::ranges::count(shape.keys, path) > 0, column);
    columns.push_back(std::move(column));
  }
  columns.insert(columns.end(), origins.begin(), origins.end());
  return columns;
}

}  // namespace filedge::deploy
