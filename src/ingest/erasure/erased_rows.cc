#include "ingest/erasure/erased_rows.h"

#include "dest/delivery/facts.h"

namespace filedge::ingest {

bool ErasedRows::add(const std::string& erasure) {
  Erasure parsed = Erasure::parse(erasure);
  const std::string id = parsed.id();
  if (texts_.contains(id)) return false;
  for (rows::DigestColumn& column : parsed.columns) column.name = migrations_.name_today(column.name, parsed.position);
  Shape& shape = shapes_.try_emplace(parsed.shape(), parsed, reading_).first->second;
  for (const std::string& fingerprint : parsed.fingerprints) shape.ids[fingerprint] = id;
  texts_[id] = erasure;
  return true;
}

const std::string* ErasedRows::covering(const rows::Batch& batch, size_t row) {
  std::string scratch;
  const auto value_at = [&](size_t position) { return rows::stored_in(batch.columns[position], row, scratch); };
  for (auto& [name, shape] : shapes_) {
    if (const auto found = shape.ids.find(shape.fingerprinter.of(value_at)); found != shape.ids.end())
      return &found->second;
  }
  return nullptr;
}

void ErasureFilter::start_again() {
  count_ = 0;
  digest_ = 0;
  used_.clear();
}

size_t ErasureFilter::pass_front(rows::Batch& batch) {
  if (erased_.empty()) return batch.size;
  size_t passed = 0;
  while (passed < batch.size) {
    const std::string* id = erased_.covering(batch, passed);
    if (!id) {
      ++passed;
      continue;
    }
    if (passed > 0) break;
    used_.insert(*id);
    ++count_;
    digest_ += rows::batch_digest(columns_, batch.take_front(1));
  }
  return passed;
}

void ErasureFilter::account_in(delivery::LedgerEntry& entry, uint64_t& digest) const {
  entry.row_count += count_;
  entry.erased_count = count_;
  for (const std::string& id : used_) entry.add_erasure(id);
  digest -= digest_;
}

delivery::Facts ErasureFilter::facts() const {
  delivery::Facts facts;
  for (const std::string& id : used_) facts[delivery::erasure_fact(id)] = erased_.text_of(id);
  return facts;
}

}  // namespace filedge::ingest
