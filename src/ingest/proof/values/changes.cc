#include "ingest/proof/values/changes.h"

#include <bit>
#include <cmath>

namespace filedge::proof {
namespace {

using pipeline::TypeId;

constexpr uint64_t kSign = uint64_t{1} << 63;

void append_bits(uint64_t bits, std::string& out) {
  for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(bits >> shift);
}

void append_integer(int64_t number, std::string& out) { append_bits(static_cast<uint64_t>(number) ^ kSign, out); }

// NaN is above all numbers, and the zeros are equal.
void append_real(double number, std::string& out) {
  const auto bits = std::bit_cast<uint64_t>(number + 0.0);
  append_bits(std::isnan(number) ? UINT64_MAX : (bits & kSign) != 0 ? ~bits : bits | kSign, out);
}

// The same whatever the scale, which may have been widened: the whole part, then 38 places.
void append_decimal(rows::Int128 digits, int scale, std::string& out) {
  rows::Int128 one = 1;
  for (int i = 0; i < scale; ++i) one *= 10;
  const bool rounds_up = digits % one < 0;
  rows::Int128 fraction = digits % one + (rounds_up ? one : 0);
  for (int i = scale; i < 38; ++i) fraction *= 10;
  for (const rows::Int128 part : {digits / one - (rounds_up ? 1 : 0), fraction}) {
    append_integer(static_cast<int64_t>(part >> 64), out);
    append_bits(static_cast<uint64_t>(part), out);
  }
}

std::string in_order(const FileRow& change, const std::vector<size_t>& positions) {
  std::string bytes;
  std::string scratch;
  for (const size_t position : positions) {
    const rows::ColumnView& column = change.batch.columns[position];
    if (column.type.is_text()) {
      bytes.append(column.string(change.index)).push_back('\0');
    } else if (column.type.id == TypeId::kFloat) {
      append_real(column.real(change.index), bytes);
    } else if (column.type.id == TypeId::kDecimal) {
      append_decimal(column.decimal(change.index), column.type.scale, bytes);
    } else {
      append_integer(rows::stored_in(column, change.index, scratch).integer, bytes);
    }
  }
  return bytes;
}

}  // namespace

std::string key_of_change(const FileRow& change) {
  return change.batch.operations[change.index] > rows::Operation::kDelete ? "" : in_order(change, change.reading.keys);
}

std::string rank_of_change(const FileRow& change, int64_t file_position) {
  std::string bytes = in_order(change, change.reading.sequence);
  append_integer(file_position, bytes);
  append_integer(change.place.row, bytes);
  return bytes;
}

}  // namespace filedge::proof
