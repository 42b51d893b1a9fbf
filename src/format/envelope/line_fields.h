// The paths that an envelope's reader wants of each line, and which of them fill which column.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/table.h"

namespace filedge::format {

// All numbers are columns of `reading`.
struct LineFields {
  struct Column {
    enum class Kind { kOfRow, kOfLine, kOperation, kLog, kOffset, kMicros, kKept };
    Kind kind = Kind::kOfLine;
    size_t value = 0;
    bool is_key = false;
    // Where a delete has a key that is a field of the row.
    std::optional<size_t> before;
    std::optional<size_t> in_message_key;
  };

  explicit LineFields(const TableRequest& request);

  pipeline::Reading reading;
  std::vector<bool> in_folders;
  std::vector<Column> columns;  // one for each of the request's
  size_t topic, partition, era, offset, timestamp, tombstone;
  size_t op = 0, schema = 0, key_schema = 0, lsn = 0, micros = 0, millis = 0;  // Debezium only

 private:
  Column place(const TableRequest& request, size_t position);
  size_t add(std::vector<std::string> paths, const pipeline::Column& like = {});
};

}  // namespace filedge::format
