#include "streamt/project/stream.h"

#include <algorithm>
#include <utility>

namespace filedge::project {

using Kind = sql::Type::Kind;

const std::vector<std::string>& classification_names() {
  static const std::vector<std::string> names{"public", "internal", "confidential", "sensitive", "highly_sensitive"};
  return names;
}

const std::vector<std::string>& ownership_names() {
  static const std::vector<std::string> names{"external", "managed", "adopted"};
  return names;
}

const std::vector<std::string>& format_names() {
  static const std::vector<std::string> names{"avro", "json", "protobuf"};
  return names;
}

const std::string& name_of(Classification classification) {
  return classification_names()[static_cast<size_t>(classification)];
}
const std::string& name_of(Ownership ownership) { return ownership_names()[static_cast<size_t>(ownership)]; }
const std::string& name_of(Format format) { return format_names()[static_cast<size_t>(format)]; }

const Column* Stream::find_column(std::string_view column_name) const {
  const auto found = std::ranges::find(columns, column_name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Column* Stream::find_column(std::string_view column_name) {
  return const_cast<Column*>(std::as_const(*this).find_column(column_name));
}

std::vector<std::string> Stream::column_names() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

sql::Type Stream::stored_type(const Column& column) const {
  if (column.type) return *column.type;
  return is_event_time(column) ? sql::Type{Kind::kTimestamp, 3} : sql::Type{Kind::kString};
}

sql::Type Stream::type_in_sql(const Column& column) const {
  if (column.proctime) return {Kind::kTimestampLtz, 3};
  sql::Type type = stored_type(column);
  if (!is_event_time(column)) return type;
  return {type.is_timestamp() ? type.kind : Kind::kTimestamp, 3};
}

}  // namespace filedge::project
