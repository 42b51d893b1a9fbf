#include "dest/sqlite/record_page.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "base/time.h"
#include "format/rows/decimal_text.h"

namespace filedge::dest {
namespace {

using pipeline::TypeId;

constexpr char kTableLeaf = 13;
constexpr size_t kPageHeaderBytes = 8;
constexpr size_t kRowCountAt = 3;
constexpr size_t kCellsStartAt = 5;
constexpr size_t kLargestRecord = RecordPage::kBytes - 35;  // a larger one needs overflow pages
constexpr size_t kLongestVarint = 3;                        // of any number on a page
constexpr size_t kLongestFixedValue = std::max(rows::kMaxDecimalChars, kMaxTimestampChars);

// Serial types. Integers of 1, 2, 3, 4, 6 and 8 bytes are 1 to 6.
constexpr char kNull = 0;
constexpr char kReal = 7;
constexpr char kZero = 8;
constexpr size_t kEmptyText = 13;

size_t varint_bytes(size_t number) { return number < (1 << 7) ? 1 : number < (1 << 14) ? 2 : 3; }

// Neighbouring rows often share a date, and all share one that comes from the path.
class DateTexts {
 public:
  char* write(char* out, int32_t days) {
    Known& known = known_[static_cast<uint32_t>(days) % known_.size()];
    if (known.days != days) write_date(known.text.data(), known.days = days);
    std::memcpy(out, known.text.data(), kDateChars);
    return out + kDateChars;
  }

 private:
  struct Known {
    int32_t days = INT32_MIN;
    std::array<char, kDateChars> text{};
  };

  std::array<Known, 64> known_;
};

char* write_varint(char* out, size_t number) {
  if (number >= (1 << 14)) *out++ = static_cast<char>(number >> 14 | 0x80);
  if (number >= (1 << 7)) *out++ = static_cast<char>(number >> 7 | 0x80);
  *out++ = static_cast<char>(number & 0x7F);
  return out;
}

void write_two_bytes(char* out, size_t number) {
  out[0] = static_cast<char>(number >> 8);
  out[1] = static_cast<char>(number);
}

// A record's two halves: a serial type for each column, and then the values.
struct Record {
  char* types;
  char* values;

  void null() { *types++ = kNull; }

  // For text that has been written at `values`.
  void text_up_to(char* end) {
    types = write_varint(types, kEmptyText + 2 * (end - values));
    values = end;
  }

  void integer(int64_t number) {
    if (number == 0 || number == 1) {
      *types++ = static_cast<char>(kZero + number);
      return;
    }
    const int needed = std::bit_width(static_cast<uint64_t>(number < 0 ? ~number : number)) / 8 + 1;
    const int bytes = needed <= 4 ? needed : needed <= 6 ? 6 : 8;
    *types++ = static_cast<char>(bytes <= 4 ? bytes : bytes / 2 + 2);
    lowest_bytes(number, bytes);
  }

  // A REAL column stores whole numbers as integers where that is shorter.
  void real(double number) {
    if (number >= -0x1p47 && number < 0x1p47 && number == static_cast<double>(static_cast<int64_t>(number))) {
      return integer(static_cast<int64_t>(number));
    }
    *types++ = kReal;
    lowest_bytes(std::bit_cast<uint64_t>(number), 8);
  }

  void lowest_bytes(uint64_t bits, int count) {
    static_assert(std::endian::native == std::endian::little);
    const uint64_t big_endian = __builtin_bswap64(bits << (64 - 8 * count));
    std::memcpy(values, &big_endian, sizeof big_endian);
    values += count;
  }

  // False, and nothing is added, for text that would reach past `limit`.
  bool add(const rows::ColumnView& column, size_t row, const char* limit, DateTexts& dates) {
    if (column.is_null(row)) {
      null();
      return true;
    }
    switch (column.type.id) {
      case TypeId::kString:
      case TypeId::kJson: {
        const std::string_view text = column.string(row);
        if (std::ssize(text) > limit - values) return false;
        text_up_to(std::ranges::copy(text, values).out);
        break;
      }
      case TypeId::kInteger: integer(column.integer(row)); break;
      case TypeId::kFloat: real(column.real(row)); break;
      case TypeId::kBoolean: integer(column.boolean(row)); break;
      case TypeId::kDecimal: text_up_to(rows::write_decimal(values, column.decimal(row), column.type.scale)); break;
      case TypeId::kDate: text_up_to(dates.write(values, column.days(row))); break;
      case TypeId::kTimestamp: text_up_to(write_timestamp(values, column.micros(row))); break;
    }
    return true;
  }
};

}  // namespace

size_t RecordPage::add(const rows::Batch& batch, std::string_view hash, std::string_view ingested_at) {
  types_.resize((batch.columns.size() + 2) * kLongestVarint);
  values_.resize(kLargestRecord + batch.columns.size() * kLongestFixedValue);
  const char* const text_limit = values_.data() + kLargestRecord;
  const std::string provenance = std::string(hash).append(ingested_at);
  DateTexts dates;

  for (size_t row = 0; row < batch.size; ++row) {
    Record record{types_.data(), values_.data()};
    for (const rows::ColumnView& column : batch.columns) {
      if (!record.add(column, row, text_limit, dates)) return row;
    }
    for (const size_t size : {hash.size(), ingested_at.size()}) {
      record.types = write_varint(record.types, kEmptyText + 2 * size);
    }
    if (!add_cell({types_.data(), record.types}, {values_.data(), record.values}, provenance)) return row;
  }
  return batch.size;
}

bool RecordPage::add_cell(std::string_view types, std::string_view values, std::string_view provenance) {
  // The header's size counts the bytes that state it.
  const size_t header_bytes = types.size() + varint_bytes(types.size() + varint_bytes(types.size()));
  const size_t record_bytes = header_bytes + values.size() + provenance.size();
  const size_t row_id = rows_ + 1;
  const size_t cell_bytes = varint_bytes(record_bytes) + varint_bytes(row_id) + record_bytes;
  const size_t pointer_at = kPageHeaderBytes + 2 * rows_;
  if (record_bytes > kLargestRecord || pointer_at + 2 + cell_bytes > cells_start_) return false;

  cells_start_ -= cell_bytes;
  char* out = data() + cells_start_;
  for (const size_t number : {record_bytes, row_id, header_bytes}) out = write_varint(out, number);
  for (const std::string_view part : {types, values, provenance}) out = std::ranges::copy(part, out).out;
  write_two_bytes(data() + pointer_at, cells_start_);
  write_two_bytes(data() + kRowCountAt, ++rows_);
  write_two_bytes(data() + kCellsStartAt, cells_start_);
  return true;
}

void RecordPage::clear() {
  std::fill_n(data(), kPageHeaderBytes, 0);
  page_[0] = kTableLeaf;
  rows_ = 0;
  cells_start_ = kBytes;
}

}  // namespace filedge::dest
