#include "format/rows/protection/protector.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <iterator>

#include "format/rows/value_text.h"

namespace filedge::rows {
namespace {

constexpr std::string_view kMask = "***";

size_t base64_size(size_t bytes) { return (bytes + 2) / 3 * 4; }

void append_encoded(std::string_view bytes, format::Buffer& out) {
  simdutf::binary_to_base64(bytes.data(), bytes.size(), out.extend(base64_size(bytes.size())));
}

}  // namespace

Protector::Protector(const ReadPlan& plan) : plan_(plan) {
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    if (!plan.columns[i].column.is_protected()) continue;
    Task& task = tasks_.emplace_back();
    task.column = i;
    if (plan.masks_secrets) continue;
    if (plan.keys[i].encrypt) task.cipher.emplace(*plan.keys[i].encrypt);
    if (plan.keys[i].hash) task.hmac.emplace(*plan.keys[i].hash);
    if (!task.cipher || (plan.nonce_key.empty() && plan.reading.nonce_scope.empty())) continue;
    const std::string purpose =
        fmt::format("\xFF filedge nonces {:?} {:?}", plan.reading.nonce_scope, plan.columns[i].column.source);
    task.nonce_maker.emplace(Hmac(plan.nonce_key.empty() ? *plan.keys[i].encrypt : plan.nonce_key).digest(purpose));
  }
}

void Protector::protect(Batch& batch, std::vector<format::Buffer>& owner) {
  if (tasks_.empty()) return;
  const Batch clear = batch;
  for (Task& task : tasks_) batch.columns[task.column] = protect(task, clear, owner);
}

ColumnView Protector::protect(Task& task, const Batch& batch, std::vector<format::Buffer>& owner) {
  if (task.cipher) choose_nonces(batch, task);
  const ColumnView& clear = batch.columns[task.column];
  format::Buffer offsets;
  format::Buffer text;
  text.reserve(batch.size * base64_size(Cipher::kHeadBytes + 16));
  auto* const ends = reinterpret_cast<int32_t*>(offsets.extend((batch.size + 1) * sizeof(int32_t)));
  ends[0] = 0;
  for (size_t row = 0; row < batch.size; ++row) {
    if (!clear.is_null(row)) {
      if (task.cipher) {
        append_encoded(task.cipher->encrypt(clear.string(row), &nonces_[row * kNonceBytes]), text);
      } else if (task.hmac) {
        append_encoded(task.hmac->digest(clear.string(row)), text);
      } else {
        text.append(kMask);
      }
    }
    ends[row + 1] = static_cast<int32_t>(text.size());
  }
  const ColumnView result{.validity = clear.validity, .values = offsets.data(), .text = text.data()};
  owner.push_back(std::move(offsets));
  owner.push_back(std::move(text));
  return result;
}

// CDC and upsert find identical rows by comparing what is stored. So there a nonce follows from the row's key and the
// value, under a secret that lasts for one reading of one File, or under upsert as long as the column's key. The table
// keeps one row for a key, so no two stored values are equal.
void Protector::choose_nonces(const Batch& batch, Task& task) {
  const size_t column = task.column;
  nonces_.resize(batch.size * kNonceBytes);
  if (!task.nonce_maker) return fill_randomly(nonces_);
  std::vector<size_t> parts = plan_.reading.keys;
  parts.push_back(column);
  for (size_t row = 0; row < batch.size; ++row) {
    if (batch.columns[column].is_null(row)) continue;
    scratch_.clear();
    for (const size_t part : parts) {
      const std::string value = text_of(batch.columns[part], row);
      fmt::format_to(std::back_inserter(scratch_), "{}:{}", value.size(), value);
    }
    task.nonce_maker->digest(scratch_).copy(&nonces_[row * kNonceBytes], kNonceBytes);
  }
}

}  // namespace filedge::rows
