#pragma once

#include <map>

#include "format/rows/digest/digest.h"
#include "format/rows/protection/decryptor.h"

namespace filedge::rows {

// Gives equal bytes for equal values, also where they were encrypted apart. For one thread.
class ClearBytes {
 public:
  // `columns` must outlive it.
  explicit ClearBytes(const std::vector<pipeline::Column>& columns) : columns_(columns) {}

  // As canonical_bytes, for the column at this position, and until the next call. Throws ConfigError for a missing key.
  std::string_view of(size_t position, const Stored& value, const DigestColumn& form) {
    if (columns_[position].encrypt && value.kind == Stored::Kind::kText) {
      auto text = decryptors_.try_emplace(position, columns_[position]).first->second.decrypt(value.text);
      if (text) return scratch_ = std::move(*text);
      has_met_foreign_ = true;
      return canonical_bytes({.kind = Stored::Kind::kForeign, .text = value.text}, form, scratch_);
    }
    return canonical_bytes(value, form, scratch_);
  }

  // Whether a value has come that no key of its column opens.
  bool has_met_foreign() const { return has_met_foreign_; }

 private:
  const std::vector<pipeline::Column>& columns_;
  std::map<size_t, Decryptor> decryptors_;
  std::string scratch_;
  bool has_met_foreign_ = false;
};

}  // namespace filedge::rows
