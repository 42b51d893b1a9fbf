#include "dest/postgres/copy_encoder.h"

#include <endian.h>

#include <algorithm>
#include <bit>

#include "base/time.h"
#include "format/rows/decimal_text.h"

namespace filedge::dest {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kHeader = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"sv;
constexpr size_t kChunkBytes = 128 << 10;
constexpr size_t kLargestFixedField = 48;
constexpr int32_t kDaysTo2000 = 10'957;

template <typename T>
char* put_raw(char* out, T value) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

char* put16(char* out, int value) { return put_raw(out, htobe16(static_cast<uint16_t>(value))); }
char* put32(char* out, int64_t value) { return put_raw(out, htobe32(static_cast<uint32_t>(value))); }
char* put_field32(char* out, int64_t value) { return put32(put32(out, 4), value); }
char* put_field64(char* out, int64_t value) { return put_raw(put32(out, 8), htobe64(value)); }
char* put_timestamp(char* out, int64_t micros) { return put_field64(out, micros - kDaysTo2000 * kMicrosPerDay); }

char* put_text(char* out, std::string_view text) { return std::ranges::copy(text, put32(out, std::ssize(text))).out; }

char* put_jsonb(char* out, std::string_view text) {
  out = put32(out, std::ssize(text) + 1);
  *out++ = 1;  // the version of the format
  return std::ranges::copy(text, out).out;
}

// Digits in base 10,000, aligned on the point. The server drops leading and trailing zeros.
char* put_numeric(char* out, rows::Int128 value, int scale) {
  char text[rows::kMaxDecimalChars];
  const std::string_view digits(text, rows::write_decimal(text, value < 0 ? -value : value, scale));
  const int whole_digits = static_cast<int>(digits.size()) - (scale > 0 ? scale + 1 : 0);
  const int whole_groups = (whole_digits + 3) / 4;
  const int groups = whole_groups + (scale + 3) / 4;

  out = put16(put32(out, 8 + 2 * groups), groups);
  out = put16(put16(put16(out, whole_groups - 1), value < 0 ? 0x4000 : 0), scale);
  int index = whole_digits - whole_groups * 4;
  for (int group = 0; group < groups; ++group) {
    if (group == whole_groups) ++index;
    int number = 0;
    for (int i = 0; i < 4; ++i, ++index) {
      number = number * 10 + (index >= 0 && index < std::ssize(digits) ? digits[index] - '0' : 0);
    }
    out = put16(out, number);
  }
  return out;
}

}  // namespace

CopyEncoder::CopyEncoder(const Insertion& insertion) : insertion_(insertion), buffer_(2 * kChunkBytes) {
  for (size_t i = 0; i < insertion.data_column_count(); ++i) wires_.push_back(wire_for(insertion.columns[i].type));
}

CopyEncoder::Wire CopyEncoder::wire_for(const std::string& type) {
  if (type == "JSONB") return Wire::kJsonb;
  if (type == "INTEGER") return Wire::kInt32;
  if (type == "BIGINT") return Wire::kInt64;
  if (type == "DOUBLE PRECISION") return Wire::kDouble;
  if (type == "BOOLEAN") return Wire::kBoolean;
  if (type == "DATE") return Wire::kDate;
  if (type.starts_with("NUMERIC")) return Wire::kNumeric;
  return type.starts_with("TIMESTAMP") ? Wire::kTimestamp : Wire::kText;
}

char* CopyEncoder::room_for(size_t bytes) {
  if (buffer_.size() < used_ + bytes) buffer_.resize(used_ + bytes + kChunkBytes);
  return buffer_.data() + used_;
}

void CopyEncoder::start_piece() {
  piece_ = insertion_.next_piece();
  row_ = 0;
  if (!piece_ || !insertion_.ingested_at) return;
  provenance_.resize(piece_->hash.size() + 16);
  put_timestamp(put_text(provenance_.data(), piece_->hash), *insertion_.ingested_at);
}

void CopyEncoder::encode_row(size_t row) {
  const std::vector<rows::ColumnView>& columns = piece_->batch.columns;
  size_t most_bytes = 2 + columns.size() * kLargestFixedField + provenance_.size();
  for (size_t i = 0; i < columns.size(); ++i) {
    if (wires_[i] == Wire::kText || wires_[i] == Wire::kJsonb) most_bytes += columns[i].string(row).size();
  }

  char* out = put16(room_for(most_bytes), static_cast<int>(insertion_.columns.size()));
  for (size_t i = 0; i < columns.size(); ++i) {
    const rows::ColumnView& column = columns[i];
    if (column.is_null(row)) {
      out = put32(out, -1);
      continue;
    }
    switch (wires_[i]) {
      case Wire::kText: out = put_text(out, column.string(row)); break;
      case Wire::kJsonb: out = put_jsonb(out, column.string(row)); break;
      case Wire::kInt32: out = put_field32(out, column.integer(row)); break;
      case Wire::kInt64: out = put_field64(out, column.integer(row)); break;
      case Wire::kDouble: out = put_field64(out, std::bit_cast<int64_t>(column.real(row))); break;
      case Wire::kNumeric:
        out = put_numeric(out, column.type.id == pipeline::TypeId::kInteger ? column.integer(row) : column.decimal(row),
                          column.type.scale);
        break;
      case Wire::kBoolean: out = put_raw(put32(out, 1), static_cast<char>(column.boolean(row))); break;
      case Wire::kDate: out = put_field32(out, column.days(row) - kDaysTo2000); break;
      case Wire::kTimestamp: out = put_timestamp(out, column.micros(row)); break;
    }
  }
  used_ = std::ranges::copy(provenance_, out).out - buffer_.data();
}

std::string_view CopyEncoder::next_chunk() {
  used_ = 0;
  if (!started_) {
    used_ = kHeader.copy(buffer_.data(), kHeader.size());
    started_ = true;
  }
  while (!finished_ && used_ < kChunkBytes) {
    if (!piece_ || row_ == piece_->batch.size) start_piece();
    if (piece_) {
      encode_row(row_++);
    } else {
      put16(room_for(2), -1);
      used_ += 2;
      finished_ = true;
    }
  }
  return {buffer_.data(), used_};
}

}  // namespace filedge::dest
