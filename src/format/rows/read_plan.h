// What all threads need to know to convert one File.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "format/ndjson/ndjson.h"
#include "format/rows/checks/value_check.h"
#include "format/rows/file_reader.h"
#include "format/rows/protection/keys.h"
#include "format/rows/values/value_reader.h"
#include "format/table.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::rows {

// The pipeline's time zone; null for UTC. Throws ConfigError.
std::unique_ptr<TimeZone> find_zone(const pipeline::Reading& reading);

// What a fault's value is.
enum class Quoted { kDeclaredCell, kOtherText };

struct ReadPlan {
  ReadPlan(const pipeline::Reading& declared, const ReadOptions& options);

  // Throws DataError as it may be shown.
  std::unique_ptr<format::Table> open(const store::Input& input, size_t block_bytes,
                                      std::function<void(format::TrailerRecord)> on_trailer = {});
  // Fills in the values from folders, and applies null_values and base64_scale.
  void complete(format::CellBlock& block) const;
  bool is_in_folder(size_t column) const { return !folder_values.empty() && folder_values[column]; }
  bool is_from_outside(size_t column) const { return is_in_folder(column) || reading.columns[column].supplied; }
  bool has_values_from_outside() const;

  // The fault as it may be shown, and stored. Every fault passes through here.
  DataFault presentable(DataFault fault, Quoted quoted) const;
  // Whether a string of a redrop File is JSON text for this column, as a cell of the original File was.
  bool parses_json_strings(size_t column) const {
    return declared_format != &format::kNdjson && columns[column].column.type.id == pipeline::TypeId::kJson;
  }

  // What the format is asked for. Under CDC it has the operation column too, and requires only what a delete needs.
  pipeline::Reading reading;
  std::optional<size_t> operation_column;

  std::unique_ptr<TimeZone> zone;
  std::vector<ColumnRules> columns;                   // the declared ones
  std::vector<std::optional<ValueChecker>> checkers;  // likewise
  std::vector<size_t> unique;

  const format::Format* declared_format;
  bool is_redrop;
  bool describes_bad_rows;
  bool discards_values;
  std::span<const DigestColumn> digest_columns;
  bool notes_places;
  bool shows_file_text;

  std::string relative_path;
  std::vector<std::optional<std::string>> folder_values;  // by column of `reading`, or none

  bool has_secrets;
  bool masks_secrets;
  std::vector<ColumnKeys> keys;  // by column; none when secrets are masked
  std::string nonce_key;         // CDC only
};

}  // namespace filedge::rows
