#include "format/envelope/line_fields.h"

#include <algorithm>
#include <map>

#include "format/layout.h"
#include "ingest/pipeline/sources.h"

namespace filedge::format {

using pipeline::Envelope;
using Kind = LineFields::Column::Kind;

LineFields::LineFields(const TableRequest& request) : reading(request.reading) {
  reading.columns.clear();
  reading.cdc.reset();
  topic = add({"_kafka.topic"});
  partition = add({"_kafka.partition"});
  era = add({"_kafka.era"});
  offset = add({"_kafka.offset"});
  timestamp = add({"_kafka.timestamp"});
  tombstone = add({"_kafka.tombstone"});
  if (request.reading.envelope() == Envelope::kDebezium) {
    const auto own = [&](const std::string& name) { return add({name, "payload." + name}); };
    op = own("op");
    lsn = own("source.lsn");
    micros = own("ts_us");
    millis = own("ts_ms");
    schema = add({"schema"});
    key_schema = add({"_kafka.key_json.schema"});
  }
  for (size_t i = 0; i < request.reading.columns.size(); ++i) columns.push_back(place(request, i));
}

LineFields::Column LineFields::place(const TableRequest& request, size_t position) {
  const pipeline::Reading& declared = request.reading;
  const pipeline::Column& column = declared.columns[position];
  const bool is_key = std::ranges::count(declared.keys, position) > 0;
  if (column.source == declared.cdc->operation_column) return {Kind::kOperation};
  if (column.comes_from(pipeline::Supplied::From::kEnvelope)) {
    const std::map<std::string, Kind> kinds = {{pipeline::kLogColumn, Kind::kLog},
                                               {pipeline::kOffsetColumn, Kind::kOffset},
                                               {pipeline::kMicrosColumn, Kind::kMicros},
                                               {pipeline::kKeptColumn, Kind::kKept}};
    return {kinds.at(column.source)};
  }
  if (column.supplied) {
    reading.columns.push_back(column);
    return {Kind::kOfLine, reading.columns.size() - 1, is_key};
  }
  std::vector<std::string> after, before, in_key;
  for (const std::string& name : pipeline::names_of(column)) {
    std::ranges::copy(paths_in_line(declared.envelope(), name), std::back_inserter(after));
    std::ranges::copy(paths_in_line(declared.envelope(), name, "before"), std::back_inserter(before));
    in_key.insert(in_key.end(), {"_kafka.key_json." + name, "_kafka.key_json.payload." + name});
  }
  const bool is_of_row = !column.source.starts_with("_kafka") && !column.source.starts_with("_debezium.");
  Column placed{is_of_row ? Kind::kOfRow : Kind::kOfLine, add(std::move(after), column), is_key};
  if (request.is_in_folder(position)) {
    in_folders.resize(reading.columns.size());
    in_folders[placed.value] = true;
  }
  if (!is_key || !is_of_row) return placed;
  if (declared.envelope() == Envelope::kDebezium) placed.before = add(std::move(before), column);
  placed.in_message_key = add(std::move(in_key), column);
  return placed;
}

// Each once, or the reader would have to parse every line in full.
size_t LineFields::add(std::vector<std::string> paths, const pipeline::Column& like) {
  const auto known = std::ranges::find_if(
      reading.columns, [&](const pipeline::Column& column) { return !column.supplied && sources_of(column) == paths; });
  if (known != reading.columns.end()) return known - reading.columns.begin();
  reading.columns.push_back(
      {.source = paths[0], .other_sources = {paths.begin() + 1, paths.end()}, .type = like.type, .required = false});
  return reading.columns.size() - 1;
}

}  // namespace filedge::format
