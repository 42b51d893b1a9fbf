// Values as Kafka Connect and Debezium write them in JSON.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "format/cell_block.h"
#include "format/schema/connect_types.h"
#include "ingest/pipeline/column.h"

namespace filedge::format {

// Whether it is what Debezium sends for a long value that an update did not change, in a column of any type.
bool is_placeholder(const Cell& cell);

// Turns text that is base64, of a decimal's digits in two's complement, into a number. Leaves any other cell as it is.
void decode_decimal(Cell& cell, int scale, CellBlock& block);

// What a schema says of one field.
struct ConnectField {
  std::optional<int> scale;  // of a decimal
  const schema::Clock* clock = nullptr;
};

// The fields of the row that a `schema` wrapper describes, by their loose_key. Nothing for other text.
using ConnectFields = std::map<std::string, ConnectField>;
std::optional<ConnectFields> connect_fields(std::string_view schema_text);

// Makes the cell what its column can read. `field` is null where there is no schema. Returns false for text that could
// be either a number's digits or their base64.
[[nodiscard]] bool settle(Cell& cell, const pipeline::Column& column, const ConnectField* field, CellBlock& block);

}  // namespace filedge::format
