#include "format/parquet/module/leaf.h"

#include <parquet/column_reader.h>

#include "format/parquet/module/pages.h"
#include "format/parquet/module/values.h"

namespace filedge::format {
namespace {

using parquet::LogicalType;
using Reader = std::shared_ptr<parquet::ColumnReader>;

std::string_view view(parquet::ByteArray bytes) { return {reinterpret_cast<const char*>(bytes.ptr), bytes.len}; }

size_t count_zeros(std::string_view bytes) {
  constexpr size_t kRun = 224;  // a count that fits a byte is vectorized well
  size_t zeros = 0;
  for (; bytes.size() >= kRun; bytes.remove_prefix(kRun)) {
    uint8_t in_run = 0;
    for (size_t i = 0; i < kRun; ++i) in_run += bytes[i] == 0 ? 1 : 0;
    zeros += in_run;
  }
  return zeros + std::ranges::count(bytes, 0);
}

// Field by field. Copied whole, a cell that was just made is loaded before its parts are stored, which stalls.
void put(Cell& to, const Cell& from) {
  to.integer = from.integer;
  to.size = from.size;
  to.scale = from.scale;
  to.kind = from.kind;
}

template <typename Physical>
class DecodingLeaf : public Leaf {
 protected:
  using Value = Physical::c_type;

  DecodingLeaf(Reader reader, size_t batch)
      : Leaf(batch),
        reader_(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(std::move(reader))),
        values_(std::make_unique<Value[]>(batch)),
        defined_(reader_->descr()->max_definition_level()) {}

  template <typename Convert>
  void take_each(std::span<Cell> cells, CellBlock& block, const Convert convert) {
    const Value* value = next_value_;
    const int16_t* definition = &definitions_[next_];
    if (has_nulls_) {
      const int16_t defined = defined_;
      for (Cell& cell : cells) put(cell, *definition++ == defined ? convert(*value++, block) : Cell::null());
    } else {
      for (Cell& cell : cells) put(cell, convert(*value++, block));
    }
    next_value_ = value;
    next_ += cells.size();
  }

  // One call stays within one page, whose bytes the values point to.
  void decode() override {
    int64_t values = 0;
    next_ = count_ = 0;
    // A page without values looks like the end, until one asks again.
    constexpr int kMostEmptyPages = 16;
    for (int pages = 0; pages < kMostEmptyPages && !reader_->HasNext(); ++pages) continue;
    count_ =
        reader_->ReadBatch(std::ssize(definitions_), definitions_.data(), repetitions_.data(), values_.get(), &values);
    next_value_ = values_.get();
    value_count_ = values;
    has_nulls_ = values != static_cast<int64_t>(count_);
    if (has_nulls_ && std::count(definitions_.data(), definitions_.data() + count_, defined_) != values) {
      refuse_damaged_parquet("a page has fewer values than it claims");
    }
    uint32_t longest = std::max(reader_->descr()->type_length(), 0);
    if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
      longest = 0;
      for (int64_t i = 0; i < values; ++i) longest = std::max(longest, values_[i].len);
    }
    longest_text_ = longest;
  }

  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
  std::unique_ptr<Value[]> values_;
  size_t value_count_ = 0;
  const Value* next_value_ = nullptr;
  int16_t defined_;
  bool has_nulls_ = false;
};

template <typename Physical, typename Convert>
class TypedLeaf : public DecodingLeaf<Physical> {
 public:
  TypedLeaf(Reader reader, size_t batch, Convert convert)
      : DecodingLeaf<Physical>(std::move(reader), batch), convert_(convert) {}

  void take(std::span<Cell> cells, CellBlock& block) override { this->take_each(cells, block, convert_); }

 private:
  Convert convert_;
};

// Finds out for many values at once that they are clean texts, where it can.
class TextLeaf : public DecodingLeaf<parquet::ByteArrayType> {
 public:
  TextLeaf(Reader reader, size_t batch, const Pages& pages) : DecodingLeaf(std::move(reader), batch), pages_(pages) {}

  void take(std::span<Cell> cells, CellBlock& block) override {
    if (!are_clean_texts_)
      return take_each(cells, block, [](Value bytes, CellBlock&) { return text_or_binary(view(bytes)); });
    if (!has_nulls_) return take_each(cells, block, [](Value bytes, CellBlock&) { return clean_text(view(bytes)); });
    // Without a branch, since NULLs come at random.
    const Value none;
    const Value* value = next_value_;
    const int16_t* definition = &definitions_[next_];
    const int16_t defined = defined_;
    for (Cell& cell : cells) {
      const size_t is_set = *definition++ == defined ? 1 : 0;
      const Value* const choices[] = {&none, value};
      constexpr CellKind kKinds[] = {CellKind::kNull, CellKind::kJsonString, CellKind::kText};
      const uint32_t size = choices[is_set]->len;
      cell.set_text(reinterpret_cast<const char*>(choices[is_set]->ptr), size, kKinds[is_set + (size != 0 ? 1 : 0)]);
      value += is_set;
    }
    next_value_ = value;
    next_ += cells.size();
  }

 private:
  void decode() override {
    DecodingLeaf::decode();
    are_clean_texts_ = value_count_ == 0 || pages_.is_from_text_dictionary() ||
                       (pages_.is_plain() && longest_text_ < 128 && are_short_values_clean());
  }

  // Between two values lies a length: an ASCII byte, which no character can span, and three zeros.
  bool are_short_values_clean() const {
    const std::string_view bytes(view(values_[0]).begin(), view(values_[value_count_ - 1]).end());
    size_t zeros = 3 * (value_count_ - 1);
    for (size_t i = 1; i < value_count_; ++i) zeros += values_[i].len == 0 ? 1 : 0;
    return count_zeros(bytes) == zeros && is_utf8(bytes);
  }

  const Pages& pages_;
  bool are_clean_texts_ = false;  // all are UTF-8 without a NUL character, or NULL
};

// Chooses the conversion once, so that each has a loop of its own.
class LeafOpener {
 public:
  LeafOpener(ColumnChunk chunk, size_t batch)
      : reader_(std::move(chunk.reader)),
        pages_(*chunk.pages),
        column_(*reader_->descr()),
        logical_(*column_.logical_type()),
        batch_(batch),
        julian_(chunk.julian) {}

  std::unique_ptr<Leaf> open() {
    switch (column_.physical_type()) {
      case parquet::Type::BOOLEAN: return integers<parquet::BooleanType>(CellKind::kBoolean);
      case parquet::Type::INT32: return open_int32();
      case parquet::Type::INT64: return open_int64();
      case parquet::Type::INT96:
        return leaf<parquet::Int96Type>([is_julian = julian_.int96](const parquet::Int96& value, CellBlock&) {
          return is_julian ? from_julian(int96_cell(value.value)) : int96_cell(value.value);
        });
      case parquet::Type::FLOAT: return reals<parquet::FloatType>(CellKind::kFloat);
      case parquet::Type::DOUBLE: return reals<parquet::DoubleType>(CellKind::kDouble);
      case parquet::Type::BYTE_ARRAY: return open_bytes();
      case parquet::Type::FIXED_LEN_BYTE_ARRAY: return open_fixed_bytes();
      default: refuse_damaged_parquet("a column has an unknown type");
    }
  }

 private:
  template <typename Physical, typename Convert>
  std::unique_ptr<Leaf> leaf(Convert convert) {
    return std::make_unique<TypedLeaf<Physical, Convert>>(reader_, batch_, convert);
  }

  template <typename Physical>
  std::unique_ptr<Leaf> integers(CellKind kind) {
    return leaf<Physical>([kind](int64_t value, CellBlock&) { return Cell::of_integer(value, kind); });
  }

  template <typename Physical>
  std::unique_ptr<Leaf> reals(CellKind kind) {
    return leaf<Physical>([kind](double value, CellBlock&) { return Cell::of_real(value, kind); });
  }

  template <typename Physical>
  std::unique_ptr<Leaf> decimals_or_times() {
    const int64_t per_second =
        logical_.is_time() ? ticks_per_second(static_cast<const parquet::TimeLogicalType&>(logical_).time_unit()) : 0;
    return leaf<Physical>([per_second, scale = scale()](int64_t value, CellBlock& block) {
      return per_second == 0 ? decimal_cell(value, scale, block) : time_of_day_cell(value, per_second, block);
    });
  }

  std::unique_ptr<Leaf> open_int32() {
    using parquet::Int32Type;
    if (logical_.is_decimal() || logical_.is_time()) return decimals_or_times<Int32Type>();
    if (is_unsigned()) return leaf<Int32Type>([](uint32_t value, CellBlock&) { return Cell::of_integer(value); });
    if (logical_.is_date() && julian_.dates) {
      return leaf<Int32Type>(
          [](int32_t days, CellBlock&) { return from_julian(Cell::of_integer(days, CellKind::kDate)); });
    }
    return integers<Int32Type>(logical_.is_date() ? CellKind::kDate : CellKind::kInteger);
  }

  std::unique_ptr<Leaf> open_int64() {
    using parquet::Int64Type;
    if (logical_.is_decimal() || logical_.is_time()) return decimals_or_times<Int64Type>();
    if (!logical_.is_timestamp()) return integers<Int64Type>(is_unsigned() ? CellKind::kUnsigned : CellKind::kInteger);
    const auto& type = static_cast<const parquet::TimestampLogicalType&>(logical_);
    const CellKind kind = type.is_adjusted_to_utc() ? CellKind::kTimestamp : CellKind::kLocalTimestamp;
    // Spark's timestamps without a zone came after the change of calendar.
    if (julian_.dates && kind == CellKind::kTimestamp && type.time_unit() != LogicalType::TimeUnit::NANOS) {
      return leaf<Int64Type>([micros = 1'000'000 / ticks_per_second(type.time_unit())](int64_t value, CellBlock&) {
        return from_julian(Cell::of_integer(clamp_micros(__int128{value} * micros), CellKind::kTimestamp));
      });
    }
    if (type.time_unit() == LogicalType::TimeUnit::MICROS) return integers<Int64Type>(kind);
    const bool is_nanos = type.time_unit() == LogicalType::TimeUnit::NANOS;
    return leaf<Int64Type>([kind, is_nanos](int64_t value, CellBlock&) {
      return is_nanos ? nanos_cell(value, kind) : Cell::of_integer(clamp_micros(__int128{value} * 1'000), kind);
    });
  }

  std::unique_ptr<Leaf> open_bytes() {
    using parquet::ByteArrayType;
    if (logical_.is_decimal()) {
      return leaf<ByteArrayType>([scale = scale()](parquet::ByteArray bytes, CellBlock& block) {
        return decimal_cell(view(bytes), scale, block);
      });
    }
    return std::make_unique<TextLeaf>(reader_, batch_, pages_);
  }

  std::unique_ptr<Leaf> open_fixed_bytes() {
    const size_t size = column_.type_length();
    return leaf<parquet::FLBAType>(
        [size, type = logical_.type(), scale = scale()](parquet::FLBA value, CellBlock& block) {
          const std::string_view bytes(reinterpret_cast<const char*>(value.ptr), size);
          switch (type) {
            case LogicalType::Type::DECIMAL: return decimal_cell(bytes, scale, block);
            case LogicalType::Type::UUID: return uuid_cell(bytes, block);
            case LogicalType::Type::INTERVAL: return interval_cell(bytes, block);
            case LogicalType::Type::FLOAT16: return half_float_cell(bytes);
            default: return text_or_binary(bytes);
          }
        });
  }

  bool is_unsigned() const {
    return logical_.is_int() && !static_cast<const parquet::IntLogicalType&>(logical_).is_signed();
  }

  int scale() const {
    constexpr int kMostDigits = 76;
    const int scale = logical_.is_decimal() ? static_cast<const parquet::DecimalLogicalType&>(logical_).scale() : 0;
    if (scale < 0 || scale > kMostDigits) refuse_damaged_parquet("a decimal's scale is out of range");
    return scale;
  }

  static int64_t ticks_per_second(LogicalType::TimeUnit::unit unit) {
    if (unit == LogicalType::TimeUnit::MILLIS) return 1'000;
    return unit == LogicalType::TimeUnit::MICROS ? 1'000'000 : 1'000'000'000;
  }

  Reader reader_;
  const Pages& pages_;
  const parquet::ColumnDescriptor& column_;
  const LogicalType& logical_;
  size_t batch_;
  JulianValues julian_;
};

}  // namespace

std::unique_ptr<Leaf> Leaf::open(ColumnChunk chunk, size_t batch) { return LeafOpener(std::move(chunk), batch).open(); }

}  // namespace filedge::format
