// What sources and models have in common: a topic, its columns, and who answers for it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "streamt/project/sql/query.h"
#include "streamt/project/sql/type.h"

namespace filedge::project {

// From the least to the most restricted.
enum class Classification { kPublic, kInternal, kConfidential, kSensitive, kHighlySensitive };
// Who may change a resource. The `owner` of a stream is only whom to call.
enum class Ownership { kExternal, kManaged, kAdopted };
enum class Format { kAvro, kJson, kProtobuf };

// The words that YAML uses, in the order of the enums.
const std::vector<std::string>& classification_names();
const std::vector<std::string>& ownership_names();
const std::vector<std::string>& format_names();
const std::string& name_of(Classification classification);
const std::string& name_of(Ownership ownership);
const std::string& name_of(Format format);

struct Column {
  std::string name;
  std::optional<sql::Type> type;
  std::optional<Classification> classification;
  bool required = false;
  bool proctime = false;  // computed by Flink; not in the messages
  bool implied = false;   // by the schema, and not listed in the YAML
  std::string description;
  std::vector<std::string> aliases;  // of a schema's field
  Location location;

  // Of a model's column only.
  std::set<sql::Origin> origins;
  bool masked = false;  // here or upstream

  bool is_sensitive() const { return classification >= Classification::kSensitive; }
};

struct EventTime {
  std::string column;
  int64_t delay_ms = 5000;  // how far the watermark trails the newest time
  std::string expression;   // a custom watermark, instead
  Location location;
};

struct Stream {
  std::string name;
  std::string topic;
  std::string description;
  std::string owner;
  std::string region;
  std::vector<std::string> tags;
  Ownership ownership = Ownership::kExternal;
  std::vector<Column> columns;
  std::optional<EventTime> event_time;
  Location location;

  const Column* find_column(std::string_view column_name) const;
  Column* find_column(std::string_view column_name);
  std::vector<std::string> column_names() const;
  bool is_event_time(const Column& column) const { return event_time && event_time->column == column.name; }

  // The column's type in the messages, and as a model's SQL sees it.
  sql::Type stored_type(const Column& column) const;
  sql::Type type_in_sql(const Column& column) const;
};

}  // namespace filedge::project
