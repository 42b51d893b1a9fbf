#include "dest/protocol/key_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"

namespace filedge::dest {
namespace {

bool is_of_cdc(const std::string& signature) { return signature.empty() || signature.starts_with("keys ("); }

}  // namespace

std::string derived_name(const std::string& table_key, std::string_view purpose) {
  std::string readable = ascii_lower(table_key.substr(0, 32));
  std::ranges::replace_if(readable, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
  return fmt::format("_filedge_{}_{}{}", purpose, readable,
                     readable == table_key ? "" : "_" + sha256_hex(table_key).substr(0, 8));
}

std::string key_signature(const pipeline::Pipeline& pipeline) {
  const pipeline::Reading& reading = pipeline.reading;
  const auto describe = [&](const std::vector<size_t>& positions) {
    std::vector<std::string> parts;
    parts.reserve(positions.size());
    for (const size_t at : positions)
      parts.push_back(reading.columns[at].dest + " " + reading.columns[at].stored_type().to_string());
    return join(parts, ", ");
  };
  if (reading.cdc)
    return fmt::format("keys ({}) and sequence ({})", describe(reading.keys), describe(reading.sequence));
  return reading.keys.empty() ? "" : fmt::format("{} by ({})", pipeline.write_mode_word(), describe(reading.keys));
}

const char* purpose_of_key_table(const std::string& signature) { return is_of_cdc(signature) ? "deleted" : "latest"; }

void guard_key_table(const pipeline::Pipeline& pipeline, const KeyTable& table) {
  const std::string wanted = key_signature(pipeline);
  if (table.signature == wanted) return;
  const bool was_cdc = is_of_cdc(table.signature);
  throw ConfigError(fmt::format(
      "Schema error: table {} was written by {}{}, but {} has {}.\n"
      "If a column is only renamed, use `filedge migrate --rename OLD=NEW`. Otherwise change the pipeline back, or "
      "forget {}:\n"
      "  DROP TABLE {};",
      quote(pipeline.dest_table), was_cdc ? "CDC with " : "", table.signature, pipeline.file,
      wanted.empty() ? "another write_mode" : wanted,
      was_cdc ? "which keys were deleted (an old File could then bring one back)"
              : "which File last had each key (an old File could then undo a row that a later one left unchanged)",
      table.name));
}

void guard_spelling_of_keys(const pipeline::Pipeline& pipeline, const std::string& signature) {
  for (const size_t key : pipeline.reading.keys) {
    const pipeline::Column& column = pipeline.reading.columns[key];
    const size_t start = std::min(signature.find("(" + column.dest + " "), signature.find(", " + column.dest + " "));
    if (start == std::string::npos) continue;
    const std::string rest = signature.substr(signature.find(column.dest + " ", start + 1) + column.dest.size() + 1);
    const std::string was = rest.substr(0, rest.starts_with("decimal") ? rest.find(')') + 1 : rest.find_first_of(",)"));
    const pipeline::ColumnType type = column.stored_type();
    const bool has_same_scale = type.id == pipeline::TypeId::kDecimal && was.ends_with(fmt::format(",{})", type.scale));
    if (was == type.to_string() || has_same_scale || type.id == pipeline::TypeId::kString) continue;
    throw ConfigError(fmt::format(
        "Schema error: the key {} of table {} was written as {}, and as {} its values would no longer match. "
        "Declare the type that it had, or load the Files into a new dest_table.",
        quote(column.dest), quote(pipeline.dest_table), printable(was), type.to_string()));
  }
}

bool has_unique_keys(const pipeline::Pipeline& pipeline) {
  return pipeline.reading.cdc || pipeline.write_mode == pipeline::WriteMode::kUpsert;
}

bool erases_whole_keys(const pipeline::Pipeline& pipeline, const std::vector<size_t>& columns) {
  const auto is_key = [&](size_t column) { return std::ranges::count(pipeline.reading.keys, column) > 0; };
  return pipeline.overwrites() && (has_unique_keys(pipeline) || std::ranges::all_of(columns, is_key));
}

void refuse_repeated_keys(const pipeline::Pipeline& pipeline, int64_t count) {
  if (count == 0) return;
  std::vector<std::string> keys;
  keys.reserve(pipeline.reading.keys.size());
  for (const size_t key : pipeline.reading.keys) keys.push_back(quote(pipeline.reading.columns[key].dest));
  throw ConfigError(fmt::format("Schema error: {} needs one row per key, but table {} has more for {} of ({}).",
                                pipeline.reading.cdc ? "CDC" : "upsert", quote(pipeline.dest_table),
                                count_of(count, "value"), join(keys, ", ")));
}

DataError tie_error(const pipeline::Pipeline& pipeline, const sql::Row& tie) {
  std::vector<std::string> key;
  key.reserve(pipeline.reading.keys.size());
  for (const size_t position : pipeline.reading.keys)
    key.push_back(pipeline.reading.columns[position].source + " = " + quote(tie[2 + key.size()].text()));
  if (!pipeline.reading.cdc) {
    return DataError(
        {.problem =
             fmt::format("this row and row {} differ, and have the same key {}", tie[1].integer(), join(key, ", ")),
         .remedy = "Have one row sent for each key, or add the column that tells them apart to upsert: keys",
         .row = tie[0].integer()});
  }
  return DataError(
      {.problem = fmt::format("this row and row {} are different changes to the key {} with the same sequence",
                              tie[1].integer(), join(key, ", ")),
       .remedy = "Add a column that orders them to sequence_by, or set `ties: last` in the cdc: block",
       .row = tie[0].integer()});
}

}  // namespace filedge::dest
