#include "streamt/project/source_schema.h"

#include <algorithm>

#include "base/text.h"
#include "streamt/project/generated_schema.h"

namespace filedge::project {
namespace {

using Kind = sql::Type::Kind;

bool generates_schema(const Source& source) {
  const bool has_columns =
      std::ranges::any_of(source.columns, [](const Column& c) { return !c.implied && !c.proctime; });
  return has_columns && (!source.schema || (!source.schema->in_registry && source.schema->definition.empty()));
}

void read_definition(Source& source, Diagnostics& diagnostics) {
  try {
    const std::vector<Column> fields = columns_of({registry_format(source.format()), source.schema->definition});
    for (const Column& column : source.columns) {
      if (fields.empty() || column.proctime || std::ranges::count(fields, column.name, &Column::name) > 0) continue;
      diagnostics.warn(code::kColumnMissing, column.location,
                       "the definition has no field " + quote(column.name) + ".");
    }
    complete_columns(source, fields);
  } catch (const schema::BadSchema& fault) {
    diagnostics.error(code::kSchemaInvalid, source.schema->location,
                      "the definition is not a valid " + name_of(source.format()) + " schema: " + fault.what() + "." +
                          (source.schema->format ? "" : " If it is in another format, set 'format'."));
  }
}

void check_field_names(const Source& source, Diagnostics& diagnostics) {
  for (const Column& column : source.columns) {
    if (column.proctime || identifier_for(column.name) == column.name) continue;
    diagnostics.error(code::kSchemaInvalid, column.location,
                      quote(column.name) + " cannot name a field in " + name_of(source.format()) +
                          ". Use letters, digits and '_', and start with a letter.");
  }
}

void settle_event_time(Source& source, Diagnostics& diagnostics) {
  const EventTime& time = *source.event_time;
  const Column* column = source.find_column(time.column);
  if (column == nullptr && (source.columns.empty() || source.is_reference())) {
    source.columns.push_back({.name = time.column, .implied = true, .location = time.location});
  } else if (column == nullptr) {
    diagnostics.error(code::kColumnNotFound, time.location,
                      "the event time " + quote(time.column) + " is not a column." +
                          did_you_mean(time.column, source.column_names()));
  } else if (const sql::Type type = source.stored_type(*column);
             column->proctime || (!type.is_timestamp() && type.kind != Kind::kString && type.kind != Kind::kBigInt)) {
    diagnostics.error(code::kParse, time.location,
                      "the event time must be a TIMESTAMP, a STRING in ISO 8601, or a BIGINT of milliseconds.");
  }
}

}  // namespace

schema::Format registry_format(Format format) {
  if (format == Format::kAvro) return schema::Format::kAvro;
  return format == Format::kJson ? schema::Format::kJsonSchema : schema::Format::kProtobuf;
}

Format format_of(const schema::Schema& schema) {
  if (schema.format == schema::Format::kAvro) return Format::kAvro;
  return schema.format == schema::Format::kJsonSchema ? Format::kJson : Format::kProtobuf;
}

void complete_columns(Source& source, const std::vector<Column>& fields) {
  for (const Column& field : fields) {
    Column* column = source.find_column(field.name);
    if (column == nullptr) {
      source.columns.push_back(field);
      source.columns.back().implied = true;
      source.columns.back().location = source.location;
      continue;
    }
    // STRING may stand for whatever is nested.
    if (!column->type || (column->type->kind == Kind::kString && field.type && !field.type->parts.empty())) {
      column->type = field.type;
    }
    column->required |= field.required;
  }
}

bool can_read_avro_as(const sql::Type& declared, const sql::Type& written) {
  if (declared.kind == Kind::kString)
    return written.kind == Kind::kString || written.kind == Kind::kBytes || !written.parts.empty();
  if (written.kind == Kind::kInt)
    return (declared.is_number() && declared.kind != Kind::kDecimal) || declared.kind == Kind::kTime;
  if (written.kind == Kind::kFloat) return declared.kind == Kind::kFloat || declared.kind == Kind::kDouble;
  if (written.kind == Kind::kDecimal)
    return declared.kind == Kind::kDecimal && declared.scale == written.scale &&
           declared.precision >= written.precision;
  if (written.is_timestamp()) {
    return declared.kind == Kind::kBigInt ||
           (declared.is_timestamp() && (declared.precision > 3) == (written.precision > 3));
  }
  return declared.kind == written.kind || (written.kind == Kind::kBigInt && declared.is_timestamp());
}

std::optional<schema::Schema> own_schema(const Source& source) {
  const schema::Format format = registry_format(source.format());
  if (source.schema && !source.schema->definition.empty()) return schema::Schema{format, source.schema->definition};
  if (generates_schema(source)) return schema::Schema{format, generate_schema(source)};
  return std::nullopt;
}

void settle_schema(Source& source, Diagnostics& diagnostics) {
  if (source.schema && !source.schema->definition.empty()) {
    read_definition(source, diagnostics);
  } else if (generates_schema(source)) {
    if (source.format() != Format::kJson) check_field_names(source, diagnostics);
  } else if (source.ownership != Ownership::kExternal) {
    diagnostics.warn(
        code::kNotActedOn, source.location,
        quote(source.name) + " is " + name_of(source.ownership) +
            ", but has no schema of its own to register: give it a definition, or columns and no 'registry'.");
  }
  if (source.event_time) settle_event_time(source, diagnostics);
}

}  // namespace filedge::project
