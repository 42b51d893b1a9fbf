// Between a source's columns and its schema, in both directions.
#pragma once

#include <optional>
#include <vector>

#include "format/schema/schema.h"
#include "streamt/project/diagnostics.h"
#include "streamt/project/source.h"

namespace filedge::project {

schema::Format registry_format(Format format);
Format format_of(const schema::Schema& schema);

// The top-level fields of an Avro record or a JSON Schema object; none for Protobuf. Throws schema::BadSchema.
std::vector<Column> columns_of(const schema::Schema& schema, const std::vector<schema::Dependency>& dependencies = {});

// The same fields, in every format, typed by the JSON that a message is decoded to: ROW for whatever is nested or of
// several types, BYTES for text that holds no other type, and a DECIMAL of precision 0 when the scale is not fixed.
// `part` names the message of a Protobuf file; for Avro it may name a field, whose record then counts.
std::vector<Column> decoded_columns_of(const schema::Schema& schema,
                                       const std::vector<schema::Dependency>& dependencies, const std::string& part);

// Adds the fields that `source` does not list, and the types that it leaves open.
void complete_columns(Source& source, const std::vector<Column>& fields);

// Whether Avro data of the type `written` can be read as `declared` without a change of value.
bool can_read_avro_as(const sql::Type& declared, const sql::Type& written);

// The source's definition, or the schema that its columns generate. Nothing for a reference, or without columns.
std::optional<schema::Schema> own_schema(const Source& source);

// Checks a definition and takes its columns, or checks that the columns can generate a schema.
void settle_schema(Source& source, Diagnostics& diagnostics);

}  // namespace filedge::project
