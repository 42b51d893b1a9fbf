#include "dest/duckdb/row_groups.h"

#include <utility>

#include "format/buffer.h"

namespace filedge::dest {
namespace {

using pipeline::TypeId;
using rows::Batch;
using rows::ColumnView;

struct BatchLimits {
  size_t rows;
  size_t bytes;
};

constexpr size_t kRowGroupRows = 122'880;
constexpr BatchLimits kShortBatch = {4096, 16 << 20};
constexpr size_t kMostBytesAtOnce = 384 << 20;
// DuckDB sets 4 MiB aside for each column on each thread, out of a quarter of its memory limit.
constexpr size_t kMostColumnsInParallel = 40;

size_t value_bytes(TypeId type) { return type == TypeId::kDecimal ? 16 : type == TypeId::kDate ? 4 : 8; }

std::string_view text_of(const ColumnView& column, size_t rows) {
  return {column.string(0).begin(), column.string(rows - 1).end()};
}

size_t bytes_of(const Batch& batch) {
  size_t bytes = batch.size * batch.columns.size() * 8;
  for (const ColumnView& column : batch.columns)
    bytes += column.type.is_text() ? text_of(column, batch.size).size() : 0;
  return bytes;
}

class JoinedColumn {
 public:
  // With room for `expected_rows` like those of the sample.
  JoinedColumn(const ColumnView& sample, size_t sample_rows, size_t expected_rows) : type_(sample.type) {
    if (!sample.type.is_text()) {
      values_.reserve(expected_rows * value_bytes(type_.id));
      return;
    }
    text_.reserve(text_of(sample, sample_rows).size() * expected_rows / sample_rows * 9 / 8);
    offsets_.reserve(expected_rows + 1);
    offsets_.push_back(0);
  }

  void append(const ColumnView& part, size_t rows) {
    append_bits(validity_, rows, [&](size_t row) { return !part.is_null(row); });
    if (part.type.is_text()) {
      const std::string_view text = text_of(part, rows);
      for (size_t row = 0; row < rows; ++row) {
        offsets_.push_back(static_cast<int32_t>(std::ssize(text_) + (part.string(row).end() - text.begin())));
      }
      text_.append(text);
    } else if (type_.id == TypeId::kBoolean) {
      append_bits(values_, rows, [&](size_t row) { return part.boolean(row); });
    } else {
      const size_t width = value_bytes(type_.id);
      const uint8_t* first = static_cast<const uint8_t*>(part.values) + part.offset * width;
      values_.insert(values_.end(), first, first + rows * width);
    }
    rows_ += rows;
  }

  ColumnView view() const {
    const void* values = offsets_.empty() ? static_cast<const void*>(values_.data()) : offsets_.data();
    return {type_, validity_.data(), values, text_.data()};
  }

 private:
  template <typename Bit>
  void append_bits(std::vector<uint8_t>& bits, size_t rows, Bit bit) const {
    bits.resize((rows_ + rows + 7) / 8);
    for (size_t row = 0, at = rows_; row < rows; ++row, ++at) bits[at / 8] |= static_cast<int>(bit(row)) << (at % 8);
  }

  pipeline::ColumnType type_;
  size_t rows_ = 0;
  std::vector<uint8_t> validity_;
  std::vector<uint8_t> values_;
  std::vector<int32_t> offsets_;
  format::Buffer text_;
};

// Copies each batch as it comes, so that the reader can use its memory again.
class Joiner {
 public:
  Joiner(NextBatch next, BatchLimits limits) : next_(std::move(next)), limits_(limits) {}

  std::optional<Batch> operator()() {
    std::optional<Batch> part = take(limits_.rows);
    if (!part || part->size == limits_.rows || !has_more()) return part;

    const auto columns = std::make_shared<std::vector<JoinedColumn>>();
    const size_t expected_rows = std::min(limits_.rows, limits_.bytes * part->size / bytes_of(*part));
    for (const ColumnView& column : part->columns) columns->emplace_back(column, part->size, expected_rows);
    Batch joined{.memory = columns};
    for (size_t bytes = 0; part; part = bytes < limits_.bytes ? take(limits_.rows - joined.size) : std::nullopt) {
      for (size_t i = 0; i < columns->size(); ++i) (*columns)[i].append(part->columns[i], part->size);
      joined.size += part->size;
      bytes += bytes_of(*part);
    }
    for (const JoinedColumn& column : *columns) joined.columns.push_back(column.view());
    return joined;
  }

 private:
  bool has_more() {
    if (!rest_ && !ended_) rest_ = next_();
    ended_ = !rest_;
    return !ended_;
  }

  std::optional<Batch> take(size_t most_rows) {
    if (most_rows == 0 || !has_more()) return std::nullopt;
    return rest_->size > most_rows ? rest_->take_front(most_rows) : std::exchange(rest_, std::nullopt);
  }

  NextBatch next_;
  BatchLimits limits_;
  std::optional<Batch> rest_;
  bool ended_ = false;
};

}  // namespace

int64_t row_groups_at_once(const Batch& sample, size_t file_count) {
  if (sample.columns.size() > kMostColumnsInParallel) return 1;
  // A last group that is not full is compressed only after all the others.
  const bool is_short = sample.likely_rows_in_file > 0 && std::cmp_less(sample.likely_rows_in_file, 2 * kRowGroupRows);
  if (is_short && file_count == 1) return 1;
  const size_t group_bytes = bytes_of(sample) * kRowGroupRows / sample.size;
  return std::max<int64_t>(static_cast<int64_t>(kMostBytesAtOnce / group_bytes), 1);
}

// Later rows may be larger than those that the threads were counted by: a little is let pass, and more is cut short.
NextBatch in_row_groups(NextBatch next, int64_t threads) {
  return Joiner(std::move(next), {kRowGroupRows, kMostBytesAtOnce * 5 / 4 / threads});
}

NextBatch in_short_batches(NextBatch next) { return Joiner(std::move(next), kShortBatch); }

}  // namespace filedge::dest
