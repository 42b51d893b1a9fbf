#include "format/schema/json_text.h"

#include <fmt/format.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "base/base64.h"
#include "base/json_string.h"
#include "base/text.h"
#include "base/time.h"
#include "format/schema/schema.h"

namespace filedge::schema {
namespace {

constexpr int64_t kFirstDay = -719'162;  // 0001-01-01
constexpr int64_t kLastDay = 2'932'896;  // 9999-12-31
constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr size_t kLongestDecimalBytes = 4096;
constexpr int64_t kLargestScale = 16'384;

template <typename Real>
void append_any_real(std::string& out, Real value) {
  if (std::isfinite(value)) {
    fmt::format_to(std::back_inserter(out), "{}", value);
  } else {
    out += std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  }
}

std::string decimal_digits(std::string_view unscaled) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(unscaled.data());
  if (unscaled.size() <= sizeof(int64_t)) {
    uint64_t value = !unscaled.empty() && bytes[0] >= 0x80 ? ~uint64_t{0} : 0;
    for (size_t i = 0; i < unscaled.size(); ++i) value = value << 8 | bytes[i];
    return std::to_string(static_cast<int64_t>(value));
  }
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> number(
      BN_signed_bin2bn(bytes, static_cast<int>(unscaled.size()), nullptr), BN_free);
  const auto release = [](char* text) { OPENSSL_free(text); };
  const std::unique_ptr<char, decltype(release)> text(number ? BN_bn2dec(number.get()) : nullptr);
  if (!text) throw std::bad_alloc();
  return text.get();
}

void append_day(std::string& out, int64_t days) {
  char text[kDateChars];
  out.append(text, write_date(text, static_cast<int32_t>(days)) - text);
}

void append_clock(std::string& out, int64_t seconds, int64_t nanos) {
  const auto end = std::back_inserter(out);
  fmt::format_to(end, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (nanos == 0) return;
  fmt::format_to(end, ".{:09}", nanos);
  while (out.ends_with("000")) out.resize(out.size() - 3);
}

}  // namespace

void check_size(size_t json_bytes, size_t limit) {
  if (json_bytes > limit) throw BadMessage(fmt::format("it is over the limit of {} MiB as JSON", limit >> 20));
}

void append_string(std::string& out, std::string_view text) {
  if (!append_json_string(text, out, JsonEscapes::kOnlyNewLine) && !is_utf8(text))
    throw BadMessage("a string in it is not UTF-8");
}

void append_bytes(std::string& out, std::string_view bytes) {
  out += '"';
  append_base64(out, bytes);
  out += '"';
}

void append_integer(std::string& out, int64_t value) {
  char text[20];
  out.append(text, std::to_chars(text, std::end(text), value).ptr - text);
}

void append_real(std::string& out, double value) { append_any_real(out, value); }
void append_real(std::string& out, float value) { append_any_real(out, value); }

void append_decimal(std::string& out, std::string_view unscaled, int64_t scale) {
  if (unscaled.size() > kLongestDecimalBytes || scale > kLargestScale || scale < -kLargestScale) {
    throw BadMessage("a decimal in it has thousands of digits");
  }
  std::string digits = decimal_digits(unscaled);
  if (digits.starts_with('-')) {
    out += '-';
    digits.erase(0, 1);
  }
  if (scale > 0) {
    const auto places = static_cast<size_t>(scale);
    if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
    digits.insert(digits.size() - places, 1, '.');
  } else if (digits != "0") {
    digits.append(static_cast<size_t>(-scale), '0');
  }
  out += digits;
}

bool append_date(std::string& out, int64_t days) {
  if (days < kFirstDay || days > kLastDay) return false;
  out += '"';
  append_day(out, days);
  out += '"';
  return true;
}

bool append_time(std::string& out, int64_t seconds, int64_t nanos) {
  if (seconds < 0 || seconds >= kSecondsPerDay || nanos < 0 || nanos >= kNanosPerSecond) return false;
  out += '"';
  append_clock(out, seconds, nanos);
  out += '"';
  return true;
}

bool append_timestamp(std::string& out, int64_t seconds, int64_t nanos, bool is_utc) {
  if (seconds < kFirstDay * kSecondsPerDay || seconds >= (kLastDay + 1) * kSecondsPerDay) return false;
  if (nanos < 0 || nanos >= kNanosPerSecond) return false;
  const int64_t since_first_day = seconds - kFirstDay * kSecondsPerDay;
  out += '"';
  append_day(out, kFirstDay + since_first_day / kSecondsPerDay);
  out += 'T';
  append_clock(out, since_first_day % kSecondsPerDay, nanos);
  out += is_utc ? "+00:00\"" : "\"";
  return true;
}

std::string format_uuid(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const size_t position : {20, 16, 12, 8}) text.insert(position, 1, '-');
  return text;
}

}  // namespace filedge::schema
