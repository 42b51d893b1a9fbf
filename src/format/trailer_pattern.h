// Finds a trailer that is not at the end, as in two Files that were joined.
#pragma once

#include <optional>
#include <string_view>

#include "format/regex/regex.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

class TrailerPattern {
 public:
  // Nothing for a reading without a trailer.
  static std::optional<TrailerPattern> of(const pipeline::Reading& reading);

  bool matches(std::string_view record) const {
    return (first_ == 0 || record.starts_with(first_)) && regex_->is_in(record);
  }
  static DataFault fault_amid_rows();

 private:
  const Regex* regex_ = nullptr;
  char first_ = 0;  // that every match starts with, if that is plain to see; it spares most rows the search
};

}  // namespace filedge::format
