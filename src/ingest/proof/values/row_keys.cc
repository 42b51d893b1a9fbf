#include "ingest/proof/values/row_keys.h"

#include <cstring>

#include "base/random.h"

namespace filedge::proof {
namespace {

const std::string& secret() {
  static const std::string value = random_hex(64);
  return value;
}

void append(uint32_t number, std::string& out) { out.append(reinterpret_cast<const char*>(&number), sizeof number); }

// Keyed too, since marks may go to a temporary file.
uint32_t mark_of(std::string_view bytes) {
  static const uint64_t mask = random_number();
  static const uint64_t factor = random_number() | 1;
  return static_cast<uint32_t>((std::hash<std::string_view>()(bytes) ^ mask) * factor >> 32);
}

}  // namespace

RowKeys::RowKeys(const pipeline::Reading& reading)
    : is_by_marks_(reading.envelope() == pipeline::Envelope::kDebezium), hmac_(secret()), clear_(reading.columns) {}

uint64_t RowKeys::key(std::string_view bytes) {
  uint64_t key = 0;
  std::memcpy(&key, &hmac_.digest(bytes).front(), sizeof key);
  return key;
}

uint64_t RowKeys::key(const Layout& layout, std::span<const size_t> places, std::span<const rows::Stored> values) {
  row_.clear();
  marks_.clear();
  for (size_t i = 0; i < layout.columns.size(); ++i) {
    const rows::Stored& value = values[places[i]];
    const std::string_view bytes = value.is_null() ? "" : clear_.of(layout.positions[i], value, layout.columns[i]);
    if (is_by_marks_) {
      const bool counts = !value.is_null() && layout.columns[i].name != pipeline::kKeptColumn;
      append(counts ? static_cast<uint32_t>(key(bytes)) : 0, marks_);
      continue;
    }
    append(value.is_null() ? UINT32_MAX : static_cast<uint32_t>(bytes.size()), row_);
    row_ += bytes;
    append(value.is_null() ? 0 : mark_of(bytes), marks_);
  }
  return key(is_by_marks_ ? marks_ : row_);
}

}  // namespace filedge::proof
