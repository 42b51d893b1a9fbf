#include "format/rows/checks/control_totals.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/fixed_width/ruler.h"
#include "format/footer.h"
#include "format/ndjson/ndjson.h"
#include "format/regex/regex.h"
#include "format/rows/decimal_text.h"
#include "format/rows/values/number_text.h"

namespace filedge::rows {
namespace {

using pipeline::TrailerField;

void add(Int128& sum, Int128 more) { static_cast<void>(__builtin_add_overflow(sum, more, &sum)); }

void add(ControlTotals::Rows& total, const ControlTotals::Rows& more) {
  total.count += more.count;
  total.sums.resize(std::max(total.sums.size(), more.sums.size()));
  for (size_t i = 0; i < more.sums.size(); ++i) add(total.sums[i], more.sums[i]);
  total.has_bad_rows |= more.has_bad_rows;
  total.last_line = more.last_line;
}

std::string decimal_text(Int128 digits, int scale) {
  char text[kMaxDecimalChars];
  return {text, write_decimal(text, digits, scale)};
}

std::string json_field(const std::string& record, const std::string& key) {
  const pipeline::Reading reading{.format = &format::kNdjson, .columns = {{.source = key, .required = false}}};
  std::string text;
  format::for_each_block(*format::open_table({reading, *store::memory_input("", record)}),
                         [&](format::CellBlock& block, int64_t /*lines_before*/) {
                           text = format::text_of(block.at(0, 0));
                           return false;
                         });
  return text;
}

std::string text_at(const TrailerField& field, const format::TrailerRecord& trailer, const pipeline::Reading& reading) {
  if (field.pattern)
    return format::compile_regex(*field.pattern, field.location).first_group(trailer.text).value_or("");
  if (field.width > 0) {
    format::Ruler ruler(reading.fixed_width.counts_bytes,
                        format::find_encoding(reading.encoding.value_or("utf-8")).value());
    ruler.start(trailer.text, format::is_ascii(trailer.text));
    ruler.take_until(field.start - 1);
    const size_t end = std::max<size_t>(field.start - 1 + field.width, ruler.position());
    return std::string(ruler.take_until(end));
  }
  if (!reading.format->is_grid) return json_field(trailer.text, field.field);
  const size_t index = number_from<size_t>(field.field).value() - 1;
  return index < trailer.fields.size() ? trailer.fields[index] : "";
}

// As plain numbers. A lone number shows no convention, so it is read with either decimal mark: two readings are a
// thousand times apart, and a wrong File does not meet the wrong one by chance.
std::vector<std::string> numbers_in(std::string_view text, const pipeline::Coding& coding) {
  std::string plain;
  if (!coding.is_plain() && decode_number(text, coding, plain)) return {plain};
  std::vector<std::string> numbers;
  const auto undressed = undress_number(text);
  for (const char mark : {'.', ','}) {
    if (undressed && !undressed->is_percent && to_plain_number(undressed->number, mark, plain))
      numbers.push_back(plain);
  }
  return numbers;
}

struct Figure {
  const TrailerField& field;
  std::string name;
  Int128 digits;
  int scale;
};

// Returns what the trailer states, unless that is the figure. Throws DataError if it is no number.
std::optional<std::string> disagreement(const Figure& figure, const format::TrailerRecord& trailer,
                                        const pipeline::Reading& reading) {
  const std::string text(format::trim_spaces(text_at(figure.field, trailer, reading)));
  const std::vector<std::string> numbers = numbers_in(text, figure.field.coding);
  if (numbers.empty()) {
    throw DataError({.problem = fmt::format("is the trailer, and has no number where its {} should be", figure.name),
                     .remedy = "Have the File sent again, or correct " + figure.field.location.to_string(),
                     .value = trailer.text});
  }
  const auto agrees = [&](const std::string& plain) {
    const ScaledNumber stated = scale_number(plain, figure.scale);
    return stated.is_exact && !stated.overflows && stated.digits == figure.digits;
  };
  if (std::ranges::any_of(numbers, agrees)) return std::nullopt;
  const ScaledNumber stated = scale_number(numbers[0], figure.scale);
  return stated.is_exact && !stated.overflows ? decimal_text(stated.digits, figure.scale) : quote(text);
}

}  // namespace

void add_up(const Converted& values, Int128& sum) {
  for (size_t row = 0; row < values.size; ++row)
    add(sum, values.value_bytes == sizeof(Int128) ? values.at<Int128>(row) : values.at<int64_t>(row));
}

void ControlTotals::add_trailer(format::TrailerRecord trailer) {
  const std::scoped_lock lock(mutex_);
  trailers_.push_back(std::move(trailer));
}

void ControlTotals::add_rows(const format::Member* member, const Rows& rows) { add(rows_[member], rows); }

void ControlTotals::check_one(const format::TrailerRecord& trailer, const Rows& rows) const {
  const pipeline::Trailer& declared = *reading_.trailer;
  const int64_t count = rows.count + declared.extra_records;
  if (const auto stated =
          declared.count ? disagreement({*declared.count, "count", count, 0}, trailer, reading_) : std::nullopt) {
    const std::string extra = declared.extra_records > 0 ? fmt::format(" and {} extra", declared.extra_records) : "";
    throw DataError(
        {.problem =
             fmt::format("the trailer counts {}, but the File has {}{}", *stated, count_of(rows.count, "row"), extra),
         .remedy = "Have it sent again. If every trailer also counts a header or itself, set extra: in count:"});
  }
  for (size_t i = 0; i < declared.sums.size(); ++i) {
    const pipeline::Column& column = reading_.columns[declared.sums[i].first];
    const Figure sum{declared.sums[i].second, "sum of " + quote(column.dest), rows.sums[i], column.type.scale};
    const auto stated = disagreement(sum, trailer, reading_);
    if (!stated) continue;
    throw DataError({.problem = fmt::format("the trailer's {} is {}, but the rows add up to {}{}", sum.name, *stated,
                                            decimal_text(sum.digits, sum.scale),
                                            rows.has_bad_rows ? ", with the bad rows whose value can be read" : ""),
                     .remedy = "Have the File sent again"});
  }
}

std::string ControlTotals::check(int64_t lines_before) const {
  const pipeline::Trailer& declared = *reading_.trailer;
  const Rows none{.sums = std::vector<Int128>(declared.sums.size())};
  Rows total = none;
  if (trailers_.empty()) format::Footer::refuse_without_trailer(std::nullopt);
  for (const format::TrailerRecord& trailer : trailers_) {
    Rows rows = none;
    rows.last_line = trailer.member ? trailer.member->lines_before : lines_before;
    if (const auto found = rows_.find(trailer.member); found != rows_.end()) add(rows, found->second);
    try {
      check_one(trailer, rows);
    } catch (const DataError& error) {
      DataFault fault = error.fault();
      fault.line = rows.last_line + trailer.line;
      if (trailer.member) trailer.member->name_in(fault);
      throw DataError(std::move(fault));
    }
    add(total, rows);
  }

  std::vector<std::string> agreed;
  if (declared.count) agreed.push_back(fmt::format("count {}", total.count));
  for (size_t i = 0; i < declared.sums.size(); ++i) {
    const pipeline::Column& column = reading_.columns[declared.sums[i].first];
    agreed.push_back(fmt::format("{} {}", column.dest, decimal_text(total.sums[i], column.type.scale)));
  }
  return join(agreed, ", ");
}

}  // namespace filedge::rows
