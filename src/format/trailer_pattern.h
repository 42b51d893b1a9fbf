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

  // A row whose first value only starts like the trailer, as TRL-7 does, is none.
  bool matches(std::string_view record) const;
  static DataFault fault_amid_rows();

 private:
  bool is_in(std::string_view text) const { return (first_ == 0 || text.starts_with(first_)) && regex_->is_in(text); }

  const Regex* regex_ = nullptr;
  bool has_fields_ = false;
  char first_ = 0;  // that every match starts with, if that is plain to see; it spares most rows the search
};

}  // namespace filedge::format
