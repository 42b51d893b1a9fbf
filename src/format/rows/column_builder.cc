#include "format/rows/column_builder.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "format/rows/values/canonical.h"

namespace filedge::rows {
namespace {

using format::Buffer;
using format::Cell;
using format::CellKind;
using pipeline::TypeId;

bool holds_text(TypeId type) { return type == TypeId::kString || type == TypeId::kJson; }

size_t value_bytes_of(TypeId type) {
  if (type == TypeId::kDecimal) return sizeof(Int128);
  if (type == TypeId::kBoolean) return 1;
  return type == TypeId::kDate || holds_text(type) ? sizeof(int32_t) : sizeof(int64_t);
}

// In place, from a byte for each row to a bit.
void pack_bits(Buffer& bytes) {
  const size_t rows = bytes.size();
  std::memset(bytes.extend(8), 0, 8);
  for (size_t i = 0; i * 8 < rows; ++i) {
    uint64_t eight = 0;
    std::memcpy(&eight, bytes.data() + i * 8, 8);
    bytes.data()[i] = static_cast<char>(eight * 0x0102'0408'1020'4080 >> 56);
  }
  bytes.truncate((rows + 7) / 8);
}

const char* hand_over(Buffer& buffer, std::vector<Buffer>& owner) {
  buffer.reserve(0);
  return owner.emplace_back(std::exchange(buffer, {})).data();
}

// The next batch will be much like the last.
void make_room(Buffer& buffer, size_t& last_bytes) {
  if (const size_t bytes = std::exchange(last_bytes, 0); bytes > 0) buffer.reserve(bytes + bytes / 16);
}

constexpr uint32_t bit_of(CellKind kind) { return uint32_t{1} << static_cast<int>(kind); }

// The kinds that a string column takes as they are. One mask for many cells needs no branch on random NULLs.
constexpr uint32_t kPlainKinds = bit_of(CellKind::kText) | bit_of(CellKind::kJsonString) | bit_of(CellKind::kNumber) |
                                 bit_of(CellKind::kJson) | bit_of(CellKind::kNull) | bit_of(CellKind::kLeftOut) |
                                 bit_of(CellKind::kAbsent);

constexpr char kNothing[format::kPadding] = {};

bool is_same_text(const Cell& cell, const Cell& other) {
  return cell.kind == CellKind::kText && other.kind == CellKind::kText && cell.data == other.data &&
         cell.size == other.size;
}

DataFault missing_value(const Cell& cell) {
  return {
      .problem = cell.kind == CellKind::kAbsent ? "this required column is missing" : "this required column is empty",
      .remedy = "Supply a value, or set required: false on the column"};
}

}  // namespace

ColumnBuilder::ColumnBuilder(const ColumnRules& rules)
    : rules_(rules), reader_(rules), value_bytes_(value_bytes_of(rules.column.stored_type().id)) {}

void ColumnBuilder::add_null(const Input& input, size_t row) {
  valid_.data()[rows_ + row] = 0;
  if (rules_.column.required && (input.excused.empty() || !input.excused[row]) &&
      input.cells[row].kind != CellKind::kLeftOut) [[unlikely]] {
    input.faults.push_back({row, missing_value(input.cells[row])});
  }
}

template <typename Slow>
[[gnu::noinline]] auto ColumnBuilder::convert_slowly(const Input& input, size_t row, Slow slow) {
  const Cell cell = reader_.stripped(input.cells[row]);
  std::invoke_result_t<Slow, ValueReader&, const Cell&> value;
  if (reader_.is_null(cell)) {
    add_null(input, row);
  } else if (cell.kind == CellKind::kError) {
    input.faults.push_back({row,
                            {.problem = "is an error, not a value",
                             .remedy = "Correct it, or list it in null_values: to load it as NULL"}});
  } else {
    value = std::invoke(slow, reader_, cell);
    if (const auto way = reader_.take_way(); way && value) way_ = way;
    if (!value) input.faults.push_back({row, reader_.refusal()});
  }
  return value;
}

template <typename T, typename Quick, typename Slow>
void ColumnBuilder::append_values(const Input& input, const Quick& quick, Slow slow) {
  const std::span<const Cell> cells = input.cells;
  T* const out = reinterpret_cast<T*>(values_.extend(cells.size() * sizeof(T)));
  size_t last_slow = cells.size();  // that gave a value. A supplied column has one text in every row
  for (size_t row = 0; row < cells.size(); ++row) {
    T value{};
    if (quick(cells[row], value)) [[likely]] {
      out[row] = value;
    } else if (cells[row].is_null()) {
      out[row] = T{};
      add_null(input, row);
    } else if (last_slow < row && is_same_text(cells[row], cells[last_slow])) {
      out[row] = out[last_slow];
    } else {
      const auto converted = convert_slowly(input, row, slow);
      out[row] = converted.value_or(T{});
      if (converted) last_slow = row;
    }
  }
}

template <typename T, typename Convert, typename Slow>
void ColumnBuilder::append_numbers(const Input& input, const Convert& convert, Slow slow) {
  if (!rules_.column.coding.is_plain()) return append_values<T>(input, [](const Cell&, T&) { return false; }, slow);
  const char mark = reader_.decimal_mark();
  const int doubted = reader_.doubts_three_decimals() ? 3 : -1;
  const bool refuses_zeros = rules_.column.refuses_leading_zeros;
  const auto quick = [=](const Cell& cell, T& value) {
    if (cell.kind > CellKind::kNumber) {
      if constexpr (std::is_same_v<T, int64_t>) {
        value = cell.integer;
        return cell.kind == CellKind::kInteger;
      } else if constexpr (std::is_same_v<T, double>) {
        value = cell.real;
        return cell.kind >= CellKind::kDouble && cell.kind <= CellKind::kSheetNumber && std::isfinite(value);
      }
      return false;
    }
    canonical::Number number;
    return canonical::parse_number(cell.text(), cell.kind == CellKind::kNumber ? '.' : mark, number) &&
           number.fraction_digits != doubted && !(refuses_zeros && canonical::has_leading_zero(cell.text())) &&
           convert(number, value);
  };
  append_values<T>(input, quick, slow);

  // Apart from the loop above, since it is over at the first value that has a mark.
  if (std::is_same_v<T, int64_t> || way_ || rules_.remembered.way) return;
  const auto relies_on_mark = [&](const Cell& cell) {
    T value{};
    return cell.is_written() && cell.text().find(mark) != std::string_view::npos && quick(cell, value);
  };
  if (std::ranges::any_of(input.cells, relies_on_mark))
    way_ = mark == '.' ? Way::kPointOrDayFirst : Way::kCommaOrMonthFirst;
}

void ColumnBuilder::append_dates(const Input& input) {
  const size_t size = rules_.column.date_format ? SIZE_MAX : kDateChars;
  const auto quick = [size](const Cell& cell, int32_t& days) {
    if (cell.kind <= CellKind::kJsonString) return cell.size == size && canonical::parse_day(cell.data, days);
    days = static_cast<int32_t>(cell.integer);
    return cell.kind == CellKind::kDate && format::is_day_in_range(cell.integer);
  };
  append_values<int32_t>(input, quick, &ValueReader::date);
}

void ColumnBuilder::append_timestamps(const Input& input) {
  const bool is_iso = !rules_.column.date_format;
  const TimeZone* zone = rules_.zone;
  const auto quick = [=](const Cell& cell, int64_t& micros) {
    bool is_utc = cell.kind == CellKind::kTimestamp;
    if (cell.kind <= CellKind::kJsonString) {
      if (!is_iso || !canonical::parse_timestamp(cell.text(), micros, is_utc)) return false;
    } else {
      micros = cell.integer;
      if (cell.kind < CellKind::kTimestamp || !format::is_instant_in_range(micros)) return false;
    }
    if (is_utc || zone == nullptr) return true;
    micros = zone->to_utc(micros).value_or(INT64_MAX);
    return format::is_instant_in_range(micros);
  };
  append_values<int64_t>(input, quick, &ValueReader::timestamp);
}

// Copies them all, or does nothing and returns false if any needs a closer look.
bool ColumnBuilder::append_plain_strings(const Input& input, bool padded) {
  const std::span<const Cell> cells = input.cells;
  size_t bytes = 0;
  bool any_null = false;
  uint32_t kinds = 0;
  for (const Cell& cell : cells) {
    kinds |= bit_of(cell.kind);
    bytes += cell.size;
    any_null |= cell.size == 0;
  }
  if ((kinds & ~kPlainKinds) != 0) return false;
  const size_t start = text_.size();
  char* const first = text_.extend(bytes);
  auto* const ends = reinterpret_cast<int32_t*>(values_.extend(cells.size() * sizeof(int32_t)));
  constexpr size_t kShort = 32;

  size_t offset = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    const Cell& cell = cells[row];
    const size_t size = cell.size;
    // A copy of fixed size needs no call. What it copies too much is overwritten, or lies in the padding.
    const char* from = cell.data == nullptr ? kNothing : cell.data;
    if (padded && size <= kShort) [[likely]] {
      std::memcpy(first + offset, from, kShort);
    } else {
      std::memcpy(first + offset, from, size);
    }
    offset += size;
    ends[row] = static_cast<int32_t>(start + offset);
  }
  if (std::memchr(first, 0, bytes) != nullptr) {
    text_.truncate(start);
    values_.truncate(values_.size() - cells.size() * sizeof(int32_t));
    return false;
  }
  if (any_null && !rules_.column.required && !rules_.keeps_empty_text) {
    char* const valid = valid_.data() + rows_;
    for (size_t row = 0; row < cells.size(); ++row) valid[row] = cells[row].size != 0 ? 1 : 0;
  } else if (any_null && !rules_.column.required) {
    char* const valid = valid_.data() + rows_;
    for (size_t row = 0; row < cells.size(); ++row) valid[row] = cells[row].has_text() ? 1 : 0;
  } else if (any_null) {
    for (size_t row = 0; row < cells.size(); ++row) {
      if (reader_.is_null(cells[row])) add_null(input, row);
    }
  }
  return true;
}

void ColumnBuilder::append_texts(const Input& input) {
  auto* const ends = reinterpret_cast<int32_t*>(values_.extend(input.cells.size() * sizeof(int32_t)));
  for (size_t row = 0; row < input.cells.size(); ++row) {
    if (const auto text = convert_slowly(input, row, &ValueReader::printed)) text_.append(*text);
    ends[row] = static_cast<int32_t>(text_.size());
  }
}

void ColumnBuilder::append(std::span<const Cell> cells, bool padded, const std::vector<bool>& excused,
                           std::vector<format::RowFault>& faults) {
  const Input input{cells, excused, faults};
  const pipeline::ColumnType type = rules_.column.stored_type();
  make_room(values_, last_values_bytes_);
  make_room(text_, last_text_bytes_);
  std::memset(valid_.extend(cells.size()), 1, cells.size());
  if (holds_text(type.id) && values_.size() == 0) {
    values_.reserve((cells.size() + 1) * sizeof(int32_t));
    std::memset(values_.extend(sizeof(int32_t)), 0, sizeof(int32_t));
  }

  using canonical::Number;
  const auto to_integer = [](const Number& number, int64_t& value) {
    value = number.negative ? -number.digits : number.digits;
    return number.fraction_digits == 0;
  };
  const auto to_double = [](const Number& number, double& value) { return canonical::to_double(number, value); };
  const auto to_decimal = [type](const Number& number, Int128& value) {
    return canonical::to_decimal(number, type, value);
  };
  const auto to_boolean = [](const Cell& cell, bool& value) {
    value = cell.integer != 0;
    return cell.kind == CellKind::kBoolean ||
           (cell.kind <= CellKind::kNumber && canonical::parse_boolean(cell.text(), value));
  };
  switch (type.id) {
    case TypeId::kInteger: append_numbers<int64_t>(input, to_integer, &ValueReader::integer); break;
    case TypeId::kFloat: append_numbers<double>(input, to_double, &ValueReader::real); break;
    case TypeId::kDecimal: append_numbers<Int128>(input, to_decimal, &ValueReader::decimal); break;
    case TypeId::kBoolean: append_values<bool>(input, to_boolean, &ValueReader::boolean); break;
    case TypeId::kDate: append_dates(input); break;
    case TypeId::kTimestamp: append_timestamps(input); break;
    case TypeId::kString:
      if (rules_.column.type == type && !rules_.column.trim && !rules_.column.binary_as_base64) {
        if (append_plain_strings(input, padded)) break;
      }
      append_texts(input);
      break;
    case TypeId::kJson: append_texts(input); break;
  }
  if (text_.size() > INT32_MAX) {
    throw DataError({.problem = "a few rows hold over 2 GiB, far past the limit of 64 MiB for one",
                     .column = rules_.column.source});
  }
  rows_ += cells.size();
}

Converted ColumnBuilder::last(size_t count) const {
  const size_t first = rows_ - count;
  const char* text = text_.data() == nullptr ? kNothing : text_.data();
  return {count, valid_.data() + first, values_.data() + first * value_bytes_, value_bytes_,
          holds_text(rules_.column.stored_type().id) ? text : nullptr};
}

void ColumnBuilder::truncate(size_t rows) {
  rows_ = rows;
  valid_.truncate(rows);
  const bool has_offsets = holds_text(rules_.column.stored_type().id);
  values_.truncate((rows + (has_offsets ? 1 : 0)) * value_bytes_);
  if (has_offsets) text_.truncate(reinterpret_cast<const int32_t*>(values_.data())[rows]);
}

ColumnView ColumnBuilder::finish(std::vector<Buffer>& owner) {
  ColumnView view{.type = rules_.column.stored_type()};
  if (valid_.view().find('\0') != std::string_view::npos) {
    pack_bits(valid_);
    view.validity = reinterpret_cast<const uint8_t*>(owner.emplace_back(valid_.view()).data());
  }
  last_values_bytes_ = values_.size();
  last_text_bytes_ = text_.size();
  if (view.type.id == TypeId::kBoolean) pack_bits(values_);
  view.values = hand_over(values_, owner);
  if (holds_text(view.type.id)) view.text = hand_over(text_, owner);
  valid_.truncate(0);
  rows_ = 0;
  return view;
}

}  // namespace filedge::rows
