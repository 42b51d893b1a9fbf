// Any cell as a value of its column's type, or the reason why not. Knows every spelling, and is in no hurry.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "format/cell.h"
#include "format/ndjson/json_parser.h"
#include "format/rows/batch.h"
#include "format/rows/values/dress.h"
#include "format/rows/values/evidence.h"
#include "format/rows/values/time_text.h"
#include "format/rows/values/time_zone.h"
#include "ingest/pipeline/column.h"

namespace filedge::rows {

// Thrown at a value whose reading depends on the rest of its column, if that has not been surveyed.
class NeedsSurvey : public std::exception {};

// All that decides how one column of one File is read.
struct ColumnRules {
  pipeline::Column column;
  const TimeZone* zone = nullptr;  // null for UTC
  bool suggests_decimal_comma = false;
  bool accepts_nan = true;
  bool accepts_infinity = true;
  bool always_accepts_iso = false;   // also where the date_format does not fit
  bool withholds_values = false;     // from refusals
  bool quotes_other_cells = false;   // in refusals
  bool keeps_empty_text = false;     // the format tells it from NULL
  Conventions remembered;            // from earlier Files
  std::optional<Evidence> evidence;  // set by the survey
};

// For one thread.
class ValueReader {
 public:
  explicit ValueReader(const ColumnRules& rules);

  // Without the spaces and guards that the column's type ignores.
  format::Cell stripped(const format::Cell& cell) const;
  // Of a stripped cell.
  bool is_null(const format::Cell& cell) const;

  // Each takes a stripped cell that is not NULL. Given nothing, see refusal().
  std::optional<int64_t> integer(const format::Cell& cell);
  std::optional<double> real(const format::Cell& cell);
  std::optional<Int128> decimal(const format::Cell& cell);
  std::optional<bool> boolean(const format::Cell& cell);
  std::optional<int32_t> date(const format::Cell& cell);
  std::optional<int64_t> timestamp(const format::Cell& cell);
  // These three last until the next call.
  std::optional<std::string_view> string(const format::Cell& cell);
  std::optional<std::string_view> json(const format::Cell& cell);
  // The value of any type as Python prints it, which is what a hash covers. A timestamp is in UTC.
  std::optional<std::string_view> printed(const format::Cell& cell);

  // The problem and the remedy.
  const DataFault& refusal() const { return refusal_; }

  // The way that the values since the last call were read by, if any depended on it.
  std::optional<Way> take_way() { return std::exchange(way_, std::nullopt); }

  // The mark that written numbers are known to have. Until that is known, a point.
  char decimal_mark() const { return mark_.value_or('.'); }
  // Whether 1.250 needs more thought than decimal_mark().
  bool doubts_three_decimals() const;

 private:
  // Microseconds since 1970.
  struct Moment {
    int64_t micros = 0;
    std::optional<int> offset_seconds;  // of the clock that `micros` is on; unset for the pipeline's zone
  };

  bool read_plain(const format::Cell& cell);
  bool read_coded(const format::Cell& cell);
  bool read_written_number(std::string_view text);
  bool read_digits(const Undressed& undressed);
  bool read_with(char mark, const std::string& number);
  bool refuse_number();
  bool may_be_grouped(const format::Cell& cell);
  std::optional<Moment> moment(const format::Cell& cell);
  std::optional<Moment> count_from_epoch();
  std::optional<Moment> written_moment(std::string_view text);
  std::optional<WrittenTime> settle_order(const WrittenTime& time);
  std::optional<Moment> in_named_zone(int64_t clock_micros, std::string_view name);
  const Evidence& evidence() const;
  bool is_mixed() const { return rules_.evidence && rules_.evidence->is_mixed(); }
  std::string example(Way way) const;
  std::nullopt_t refuse(std::string problem, std::string remedy);

  const ColumnRules& rules_;
  std::optional<char> mark_;
  std::optional<Way> way_;
  std::map<std::string, std::unique_ptr<TimeZone>> zones_;  // that values have named
  std::string plain_;
  std::string scratch_;
  std::unique_ptr<format::JsonParser> json_;
  DataFault refusal_;
};

}  // namespace filedge::rows
