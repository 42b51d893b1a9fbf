// Wall-clock times in the zones of the IANA database, which is built into the program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/rows/values/zone_rule.h"

namespace filedge::rows {

class TimeZone {
 public:
  // For a name such as Europe/Berlin, in any case, or an offset such as +02:00. Null for anything else.
  static std::unique_ptr<TimeZone> find(std::string_view name);
  static std::vector<std::string> names();

  // Nothing for a time that the clocks skip; the earlier instant for one that they repeat.
  std::optional<int64_t> to_utc(int64_t local_micros) const;
  // For a time written with an abbreviation such as PST. Nothing unless the zone's clocks went by it then.
  std::optional<int64_t> to_utc(int64_t local_micros, std::string_view abbreviation) const;
  int64_t to_local(int64_t utc_micros) const;

 private:
  template <typename Accept>
  std::optional<int64_t> first_instant(int64_t local_micros, const Accept& accept) const;
  std::string_view abbreviation_at(int64_t utc_seconds) const;
  void read_tzif(std::string_view file);
  int offset_at(int64_t utc_seconds) const;

  std::vector<int64_t> changes_;                 // in UTC seconds, ascending
  std::vector<int> offsets_;                     // before each change, and after the last
  std::vector<std::string_view> abbreviations_;  // likewise; none for a bare offset
  std::optional<ZoneRule> future_;               // after the last change
};

}  // namespace filedge::rows
