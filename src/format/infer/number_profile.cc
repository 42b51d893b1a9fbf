#include "format/infer/number_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "format/infer/words.h"
#include "format/rows/values/dress.h"
#include "format/rows/values/number_text.h"

namespace filedge::infer {
namespace {

using format::CellKind;
using pipeline::TypeId;

constexpr int kMostDecimalDigits = 38;
constexpr int kMostFloatDigits = 17;
constexpr int kMostExactDigits = 15;

// A zero or a plus in front would be lost: these are postcodes, account and phone numbers.
bool looks_like_code(std::string_view text) {
  constexpr size_t kShortestPhoneNumber = 8;
  if (text.starts_with('+') && text.size() >= kShortestPhoneNumber) {
    return text.find_first_of(".,") == std::string_view::npos;
  }
  // So is an IP address, though its points could group thousands.
  if (std::ranges::count(text, '.') == 3 && text.find(',') == std::string_view::npos) return true;
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

// Up to 18 digits are quicker in most databases. Either size leaves room for larger values.
pipeline::ColumnType decimal_for(int digits_before, int scale) {
  constexpr int kSmall = 18;
  constexpr int kRoomToGrow = 3;
  return {TypeId::kDecimal, digits_before + scale + kRoomToGrow <= kSmall ? kSmall : kMostDecimalDigits, scale};
}

}  // namespace

void NumberProfile::Digits::add(std::string_view plain) {
  fits_integer &= number_from(plain).has_value();
  has_exponent |= plain.find('e') != std::string_view::npos;

  const std::string_view digits = plain.substr(0, plain.find('e')).substr(plain.starts_with('-') ? 1 : 0);
  const auto before = static_cast<int>(std::min(digits.find('.'), digits.size()));
  const int after = std::max(static_cast<int>(digits.size()) - before - 1, 0);
  most_before = std::max(most_before, before);
  most_after = std::max(most_after, after);
  fewest_after = std::min(fewest_after, after);
  const std::string_view significant = digits.substr(std::min(digits.find_first_not_of("0."), digits.size()));
  most_significant =
      std::max(most_significant, static_cast<int>(significant.size() - std::ranges::count(significant, '.')));
}

bool NumberProfile::add_written(std::string_view text) {
  if (add_bare(text)) return has_other_than_percent_ = true;
  const auto found = rows::undress_number(text);
  if (!found || !add_bare(found->number)) return false;
  has_other_than_percent_ |= !found->is_percent;
  if (found->is_percent && percent_example_.empty()) percent_example_ = text;
  if (!found->currency.empty()) {
    has_two_currencies_ |= !currency_.empty() && currency_ != found->currency;
    currency_ = found->currency;
  }
  const bool has_symbol = std::ranges::any_of(found->currency, [](char c) { return c == '$' || (c & 0x80) != 0; });
  const bool is_word_apart = !found->currency.empty() && text.find(' ') != std::string_view::npos;
  const bool is_odd = !found->is_percent && !has_symbol && !is_word_apart && !text.starts_with("'-");
  if (is_odd && odd_example_.empty()) odd_example_ = text;
  return true;
}

bool NumberProfile::add_bare(std::string_view text) {
  const bool fits_point = rows::to_plain_number(text, '.', plain_);
  const bool fits_comma = rows::to_plain_number(text, ',', scratch_);
  if (!fits_point && !fits_comma) return false;
  if (fits_point) with_point_.add(plain_);
  if (fits_comma) with_comma_.add(scratch_);
  with_point_.fits_all &= fits_point;
  with_comma_.fits_all &= fits_comma;
  has_written_ = true;
  has_written_comma_ |= text.find(',') != std::string_view::npos;
  has_written_point_ |= text.find('.') != std::string_view::npos;
  if (fits_point && fits_comma && plain_ != scratch_ && two_ways_example_.empty()) two_ways_example_ = text;
  // 12E3 without a sign or a point is more often a part number than a number.
  const bool is_bare_exponent =
      text.find_first_of("eE") != std::string_view::npos && text.find_first_of(".,+-") == std::string_view::npos;
  if (code_example_.empty() && (looks_like_code(text) || is_bare_exponent)) code_example_ = text;
  return true;
}

void NumberProfile::add_stored(const format::Cell& cell) {
  has_other_than_percent_ = true;
  has_floats_ |= cell.kind == CellKind::kDouble || cell.kind == CellKind::kFloat;
  has_decimals_ |= cell.kind == CellKind::kDecimal;
  if (!rows::to_plain_number(format::text_of(cell, scratch_), '.', plain_)) plain_ = "1e999";  // infinity
  with_point_.add(plain_);
  with_comma_.add(plain_);
}

bool NumberProfile::are_whole() const {
  return with_point_.most_after == 0 && !with_point_.has_exponent && !has_written_comma_ && currency_.empty() &&
         percent_example_.empty();
}

std::optional<Guess> NumberProfile::doubt_signs(const std::string& name, pipeline::Percent percent) const {
  if (has_two_currencies_)
    return kept_as_text(Confidence::kLow, "has two currencies, which a number would not tell apart");
  if (!percent_example_.empty() && (has_other_than_percent_ || percent == pipeline::Percent::kRefuse)) {
    return kept_as_text(Confidence::kAmbiguous,
                        has_other_than_percent_
                            ? "only some numbers have a percent sign"
                            : fmt::format("{} is one of two numbers; pass --percent fraction or --percent number",
                                          quote(percent_example_)));
  }
  if (odd_example_.empty() || has_written_comma_ || has_written_point_ || names_money(name)) return std::nullopt;
  return kept_as_text(Confidence::kLow, fmt::format("{} may be a number or a code", quote(odd_example_)));
}

Guess NumberProfile::guess(const std::string& name, bool suggests_decimal_comma, pipeline::Percent percent) const {
  if (!code_example_.empty()) {
    return kept_as_text(Confidence::kHigh, fmt::format("a number would not keep {} as it is", quote(code_example_)));
  }
  if (auto doubt = doubt_signs(name, percent)) return *std::move(doubt);
  if (!with_point_.fits_all && !with_comma_.fits_all) {
    return kept_as_text(Confidence::kAmbiguous, "some numbers have a decimal point, and some a decimal comma");
  }
  const bool reads_two_ways = with_point_.fits_all && with_comma_.fits_all && !two_ways_example_.empty();
  if (reads_two_ways && (has_written_comma_ || suggests_decimal_comma || !currency_.empty())) {
    return kept_as_text(
        Confidence::kAmbiguous,
        fmt::format("{} is one of two numbers; declare a type and decimal_separator", quote(two_ways_example_)));
  }
  Guess guess = guess_type(with_point_.fits_all ? with_point_ : with_comma_, name);
  if (!percent_example_.empty()) guess = {.column = {.type = {TypeId::kFloat}, .percent = percent}};
  const pipeline::ColumnType& type = guess.column.type;
  guess.column.refuses_leading_zeros = type.id == TypeId::kInteger || (type.id == TypeId::kDecimal && type.scale == 0);
  // The next File may have no value that settles it, or one that seems to settle it the other way.
  if (guess.column.type.id != TypeId::kString && (has_written_comma_ || has_written_point_)) {
    guess.column.decimal_separator = with_point_.fits_all ? '.' : ',';
  }
  return guess;
}

Guess NumberProfile::guess_type(const Digits& digits, const std::string& name) const {
  if (digits.has_exponent) return typed_as({TypeId::kFloat});
  const bool fits_decimal = digits.most_before + digits.most_after <= kMostDecimalDigits;
  const auto decimal = decimal_for(digits.most_before, digits.most_after);
  if (has_decimals_ && fits_decimal) return typed_as(decimal);
  if (digits.fits_integer && !has_floats_ && currency_.empty()) return typed_as({TypeId::kInteger});

  const bool has_cents = has_written_ && digits.fewest_after == 2 && digits.most_after == 2;
  constexpr int kMostMoneyDigits = 4;
  const bool is_money =
      has_cents || (digits.most_after <= kMostMoneyDigits && (!currency_.empty() || names_money(name)));
  if (is_money && digits.most_before + kMostMoneyDigits <= kMostDecimalDigits) {
    return typed_as(decimal_for(digits.most_before, digits.most_after <= 2 ? 2 : kMostMoneyDigits),
                    "looks like money, which a float would not hold exactly");
  }
  const bool fits_float = digits.most_significant <= kMostFloatDigits && digits.most_before <= kMostExactDigits;
  if (has_floats_ || (digits.most_after > 0 && fits_float)) {
    return typed_as({TypeId::kFloat});
  }
  if (fits_decimal) return typed_as(decimal, "has too many digits for an integer or a float");
  return kept_as_text(Confidence::kHigh, "has too many digits for any type of number");
}

}  // namespace filedge::infer
