#include "format/rows/digest/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cmath>

#include "base/text.h"
#include "base/time.h"
#include "format/rows/digest/exact_number.h"
#include "format/rows/digest/normal_json.h"
#include "format/rows/values/canonical.h"

namespace filedge::rows {
namespace {

using Kind = Stored::Kind;
using pipeline::TypeId;

static_assert(std::endian::native == std::endian::little);

template <typename T>
[[gnu::always_inline]] inline uint64_t hash_number(T value, uint64_t seed) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

int64_t bits_of(double value, const DigestColumn& column) {
  constexpr int64_t kQuietNan = 0x7FF8'0000'0000'0000;
  if (std::isnan(value)) return kQuietNan;
  return value == 0 && column.is_normalized ? 0 : std::bit_cast<int64_t>(value);
}

std::optional<Int128> scaled(const Stored& value, int scale) {
  if (value.kind == Kind::kInstant) return std::nullopt;
  const auto number = value.kind == Kind::kText ? ExactNumber::parse(value.text) : ExactNumber::parse(text_of(value));
  return number ? number->scaled(scale) : std::nullopt;
}

std::optional<int64_t> as_integer(const Stored& value) {
  if (value.kind == Kind::kInteger) return value.integer;
  if (const auto plain = number_from(value.text)) return plain;
  const std::optional<Int128> whole = scaled(value, 0);
  return whole && *whole >= INT64_MIN && *whole <= INT64_MAX ? std::optional(static_cast<int64_t>(*whole))
                                                             : std::nullopt;
}

std::optional<int64_t> as_micros(const Stored& value) {
  if (value.kind == Kind::kInstant) return value.integer;
  int32_t days = 0;
  if (value.text.size() == kDateChars && canonical::parse_day(&value.text.front(), days)) return days * kMicrosPerDay;
  int64_t micros = 0;
  bool has_offset = false;
  return canonical::parse_timestamp(value.text, micros, has_offset) ? micros : filedge::parse_timestamp(value.text);
}

// Of the types that take eight bytes.
std::optional<int64_t> as_word(const Stored& value, const DigestColumn& column) {
  if (value.kind == Kind::kForeign) return std::nullopt;
  switch (column.type.id) {
    case TypeId::kInteger: return as_integer(value);
    case TypeId::kTimestamp: return as_micros(value);
    case TypeId::kDate: {
      const std::optional<int64_t> micros = as_micros(value);
      return micros && *micros % kMicrosPerDay == 0 ? std::optional(*micros / kMicrosPerDay) : std::nullopt;
    }
    case TypeId::kFloat: {
      const auto real = value.kind == Kind::kReal ? value.real : number_from<double>(text_of(value));
      return real ? std::optional(bits_of(*real, column)) : std::nullopt;
    }
    case TypeId::kBoolean:
      if (value.text == "t" || value.text == "true") return 1;
      if (value.text == "f" || value.text == "false") return 0;
      return as_integer(value);
    default: return std::nullopt;
  }
}

template <typename T>
std::string_view bytes_of(T value, std::string& scratch) {
  return scratch.assign(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename Hash>
void add_cells(const ColumnView& column, size_t first, std::span<uint64_t> sums, const Hash& hash) {
  for (size_t i = 0; i < sums.size(); ++i) {
    if (!column.is_null(first + i)) sums[i] += hash(first + i);
  }
}

void add_column(const DigestColumn& form, const ColumnView column, size_t first, std::span<uint64_t> sums) {
  const uint64_t seed = form.seed;
  const auto add = [&](const auto& hash) { add_cells(column, first, sums, hash); };
  switch (form.type.id) {
    case TypeId::kInteger:
    case TypeId::kTimestamp: return add([&](size_t row) { return hash_number(column.integer(row), seed); });
    case TypeId::kFloat: return add([&](size_t row) { return hash_number(bits_of(column.real(row), form), seed); });
    case TypeId::kDecimal: return add([&](size_t row) { return hash_number(column.decimal(row), seed); });
    case TypeId::kBoolean: return add([&](size_t row) { return hash_number(int64_t{column.boolean(row)}, seed); });
    case TypeId::kDate: return add([&](size_t row) { return hash_number(int64_t{column.days(row)}, seed); });
    case TypeId::kJson:
      if (form.is_normalized) return add([&](size_t row) { return hash_bytes(normal_json(column.string(row)), seed); });
      [[fallthrough]];
    case TypeId::kString: return add([&](size_t row) { return hash_bytes(column.string(row), seed); });
  }
}

template <typename Take>
void for_each_digest(std::span<const DigestColumn> columns, const Batch& batch, const Take& take) {
  std::array<uint64_t, 1024> buffer;
  for (size_t first = 0; first < batch.size; first += buffer.size()) {
    const std::span<uint64_t> sums = std::span(buffer).first(std::min(buffer.size(), batch.size - first));
    std::ranges::fill(sums, 0);
    for (size_t i = 0; i < columns.size(); ++i) add_column(columns[i], batch.columns[i], first, sums);
    for (const uint64_t sum : sums) take(hash_number(sum, 0));
  }
}

}  // namespace

DigestColumn::DigestColumn(std::string column_name, pipeline::ColumnType stored_type, bool is_rewritten)
    : name(std::move(column_name)),
      type(stored_type),
      is_normalized(is_rewritten && (type.id == TypeId::kFloat || type.id == TypeId::kJson)),
      seed(hash_bytes(name, 0)) {}

std::string_view canonical_bytes(const Stored& value, const DigestColumn& column, std::string& scratch) {
  if (value.kind == Kind::kText && column.type.is_text())
    return column.is_normalized ? scratch = normal_json(value.text) : value.text;
  if (const std::optional<int64_t> word = as_word(value, column)) return bytes_of(*word, scratch);
  if (column.type.id == TypeId::kDecimal && value.kind != Kind::kForeign) {
    if (const std::optional<Int128> digits = scaled(value, column.type.scale)) return bytes_of(*digits, scratch);
  }
  // Longer than any number, and not UTF-8.
  return scratch = std::string(sizeof(Int128) + 1, '\xFF') + text_of(value);
}

uint64_t row_digest(std::span<const DigestColumn> columns, std::span<const size_t> places,
                    std::span<const Stored> values) {
  std::string scratch;
  uint64_t sum = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Stored& value = values[places[i]];
    const DigestColumn& column = columns[i];
    if (value.is_null()) continue;
    if (column.type.id == TypeId::kString && value.kind == Kind::kText) {
      sum += hash_bytes(value.text, column.seed);
    } else if (const std::optional<int64_t> word = as_word(value, column)) {
      sum += hash_number(*word, column.seed);
    } else {
      sum += hash_bytes(canonical_bytes(value, column, scratch), column.seed);
    }
  }
  return hash_number(sum, 0);
}

std::vector<uint64_t> row_digests(std::span<const DigestColumn> columns, const Batch& batch) {
  std::vector<uint64_t> digests;
  digests.reserve(batch.size);
  for_each_digest(columns, batch, [&](uint64_t digest) { digests.push_back(digest); });
  return digests;
}

uint64_t batch_digest(std::span<const DigestColumn> columns, const Batch& batch) {
  uint64_t total = 0;
  for_each_digest(columns, batch, [&](uint64_t digest) { total += digest; });
  return total;
}

}  // namespace filedge::rows
