#include "ingest/load/gaps.h"

#include <algorithm>
#include <utility>

namespace filedge::ingest {

void Gaps::add(const DataFault& fault, const rows::BadRecord& record) {
  numbers_.push_back(fault.row);
  if (!keeps_keys_) return;
  if (record.key.empty()) {
    DataFault whole = fault;
    whole.problem += ", and without its key the table's row would count as missing, so it cannot be quarantined";
    throw DataError(std::move(whole));
  }
  keys_ += SparseRows::line_of(reading_.keys, record.key);
}

void Gaps::start_again() {
  next_gap_ = next_kept_ = 0;
  kept_.reset();
  unsent_.reset();
}

size_t Gaps::rows_before_next(rows::Batch& batch) {
  for (; next_gap_ < numbers_.size() && numbers_[next_gap_] <= batch.first_row; ++next_gap_) {
    if (numbers_[next_gap_] == batch.first_row) ++batch.first_row;
  }
  return next_gap_ == numbers_.size() ? batch.size
                                      : std::min<size_t>(batch.size, numbers_[next_gap_] - batch.first_row);
}

std::optional<rows::Batch> Gaps::next_kept() {
  static constexpr rows::Operation kKeep = rows::Operation::kKeep;
  if (std::cmp_equal(next_kept_, kept_count())) return std::nullopt;
  if (!kept_) kept_.emplace(reading_, keys_, SparseRows::Values::kClear).rewind();
  if (!unsent_ || unsent_->size == 0) unsent_ = kept_->next();
  rows::Batch row = unsent_.value().take_front(1);
  row.first_row = numbers_[next_kept_++];
  row.operations = &kKeep;
  return row;
}

}  // namespace filedge::ingest
