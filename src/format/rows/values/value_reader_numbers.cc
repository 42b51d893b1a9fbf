#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "format/rows/values/canonical.h"
#include "format/rows/values/number_text.h"
#include "format/rows/values/value_reader.h"

namespace filedge::rows {
namespace {

using format::Cell;
using format::CellKind;
using pipeline::TypeId;

constexpr const char* kSayWhichMark = R"(Set decimal_separator: "." or decimal_separator: "," on the column)";

bool is_real(const Cell& cell) {
  return cell.kind == CellKind::kDouble || cell.kind == CellKind::kFloat || cell.kind == CellKind::kSheetNumber;
}

}  // namespace

bool ValueReader::doubts_three_decimals() const {
  if (rules_.column.decimal_separator) return false;
  if (is_mixed()) return mark_ == ',' || rules_.suggests_decimal_comma;
  return !mark_ && rules_.suggests_decimal_comma;
}

// Leaves the number in plain_.
bool ValueReader::read_plain(const Cell& cell) {
  if (!rules_.column.coding.is_plain()) return read_coded(cell);
  if (cell.is_written()) return read_written_number(cell.text());
  return to_plain_number(format::text_of(cell, scratch_), '.', plain_) || refuse_number();
}

bool ValueReader::read_coded(const Cell& cell) {
  const pipeline::Coding& coding = rules_.column.coding;
  const std::string_view text = format::text_of(cell, scratch_);
  if (decode_number(text, coding, plain_)) return true;
  if (text.find_first_of(".,") != std::string_view::npos) {
    refuse("has a decimal mark, which the column's numbers leave out",
           "Write only its digits, or remove implied_decimals and sign");
  } else if (!coding.is_overpunched && decode_number(text, {.is_overpunched = true}, plain_)) {
    refuse("is not a number", "If the letter holds its sign, set sign: overpunch");
  } else {
    refuse_number();
  }
  return false;
}

bool ValueReader::read_written_number(std::string_view text) {
  const auto undressed = undress_number(text);
  if (!undressed) return refuse_number();
  if (!read_digits(*undressed)) return false;
  // Whoever surveys the column refuses a second currency.
  if (!undressed->currency.empty() && undressed->currency != rules_.remembered.currency) evidence();
  if (rules_.column.refuses_leading_zeros && canonical::has_leading_zero(plain_)) {
    refuse("starts with a zero, which a number would lose",
           "Declare type: string if it is a code, or set leading_zeros: allow");
    return false;
  }
  if (!undressed->is_percent || rules_.column.percent == pipeline::Percent::kNumber) return true;
  if (rules_.column.percent == pipeline::Percent::kRefuse) {
    refuse("is a percentage", "Set percent: fraction on the column to load 5% as 0.05, or percent: number to load 5");
    return false;
  }
  if (plain_.find('e') != std::string::npos) return refuse_number();
  plain_ += "e-2";
  return true;
}

bool ValueReader::read_with(char mark, const std::string& number) {
  if (!to_plain_number(number, mark, plain_)) return false;
  if (number.find_first_of(".,") != std::string::npos)
    way_ = mark == '.' ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
  return true;
}

bool ValueReader::read_digits(const Undressed& undressed) {
  const std::string& text = undressed.number;
  const bool is_declared = rules_.column.decimal_separator.has_value();
  if (mark_ && (is_declared || !is_mixed()) && read_with(*mark_, text)) return true;

  const NumberReadings readings = readings_of(text, plain_);
  if (readings == NumberReadings::kNone) return refuse_number();
  if (is_declared) {
    refuse(fmt::format("is not a number with the decimal separator '{}'", *mark_), "Correct it, or decimal_separator:");
    return false;
  }
  if (readings == NumberReadings::kEither) {
    const bool is_lone_point = text.find('.') != std::string::npos;
    // Money seldom has three decimals, so 1.250 € is not taken at its face.
    if (is_lone_point && !doubts_three_decimals() && undressed.currency.empty()) return read_with('.', text);
    const bool has_both = evidence().is_mixed();
    to_plain_number(text, is_lone_point ? ',' : '.', scratch_);
    to_plain_number(text, is_lone_point ? '.' : ',', plain_);
    refuse(fmt::format("could be {}, and {}",
                       rules_.withholds_values ? "either of two numbers" : scratch_ + " or " + plain_,
                       has_both ? "the column has both conventions" : "no value in the column settles which"),
           kSayWhichMark);
    return false;
  }
  if (read_with(decimal_mark(), text)) return true;
  const Way way = decimal_mark() == '.' ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
  refuse(fmt::format("has another decimal separator than {} in the same column", example(way)),
         "Correct one of them: a column has one decimal_separator");
  return false;
}

// Of a value with too many decimals. The rest of the column may show that its point separates thousands.
bool ValueReader::may_be_grouped(const Cell& cell) {
  const auto undressed = cell.is_written() ? undress_number(cell.text()) : std::nullopt;
  if (!undressed || readings_of(undressed->number, scratch_) != NumberReadings::kEither) return false;
  if (!mark_) evidence();
  return true;
}

bool ValueReader::refuse_number() {
  refuse(rules_.column.type.id == TypeId::kInteger ? "is not an integer" : "is not a number",
         "Correct it, list it in null_values: if it means no value, or declare type: string");
  return false;
}

std::optional<int64_t> ValueReader::integer(const Cell& cell) {
  if (cell.kind == CellKind::kInteger || (cell.kind == CellKind::kUnsigned && cell.integer >= 0)) return cell.integer;
  const bool is_binary_real = cell.kind == CellKind::kDouble || cell.kind == CellKind::kFloat;
  if (is_binary_real && cell.real >= -0x1p63 && cell.real < 0x1p63 && std::trunc(cell.real) == cell.real) {
    return static_cast<int64_t>(cell.real);
  }
  if (!read_plain(cell)) return std::nullopt;
  const ScaledNumber number = scale_number(plain_, 0, rules_.column.round);
  using Limits = std::numeric_limits<int64_t>;
  if (number.overflows || number.digits > Limits::max() || number.digits < Limits::min()) {
    return refuse("is outside the range of a 64-bit integer", R"x(Declare type: "decimal(38,0)" or type: string)x");
  }
  if (number.is_exact) return static_cast<int64_t>(number.digits);
  return refuse("is not an integer", may_be_grouped(cell) ? std::string(kSayWhichMark) + ", or declare type: float"
                                                          : "Correct it, or declare the column as float or decimal");
}

std::optional<double> ValueReader::real(const Cell& cell) {
  std::optional<double> value;
  const bool is_plain = rules_.column.coding.is_plain();
  if (is_plain && is_real(cell)) {
    value = cell.real;
  } else if (is_plain && cell.kind == CellKind::kInteger) {
    value = static_cast<double>(cell.integer);
  } else if (read_plain(cell)) {
    value = to_double(plain_);
    if (!value) return refuse("is too large for a float", "Correct it, or declare type: string");
  } else if (cell.is_written()) {
    value = parse_non_finite(cell.text());
  }
  if (value && (std::isnan(*value) ? !rules_.accepts_nan : std::isinf(*value) && !rules_.accepts_infinity)) {
    return refuse("is a float that the Destination cannot store", "List it in null_values: to load it as NULL");
  }
  return value;
}

std::optional<Int128> ValueReader::decimal(const Cell& cell) {
  const pipeline::ColumnType& type = rules_.column.type;
  const Int128 limit = canonical::kPowersOfTen.exact[type.precision];
  if (cell.kind == CellKind::kDecimal && cell.scale == type.scale && rules_.column.coding.is_plain()) {
    Int128 digits = 0;
    std::memcpy(&digits, cell.data, sizeof digits);
    if (digits < limit && digits > -limit) return digits;
  }
  if (!read_plain(cell)) return std::nullopt;
  const ScaledNumber number = scale_number(plain_, type.scale, rules_.column.round);
  if (number.overflows || number.digits >= limit || number.digits <= -limit) {
    return refuse(fmt::format("is too large for {}", type.to_string()), "Declare more digits in all, up to 38");
  }
  if (number.is_exact) return number.digits;
  return refuse(fmt::format("has more digits after the point than {} holds", type.to_string()),
                may_be_grouped(cell) ? std::string(kSayWhichMark) + ", or declare more digits after the point"
                                     : "Declare more digits after the point, or set round: half_even or half_up");
}

}  // namespace filedge::rows
