#pragma once

#include <list>

#include "format/rows/protection/ciphers.h"
#include "ingest/pipeline/column.h"

namespace filedge::rows {

// Opens the stored values of one encrypted column, by its key or a previous one. For one thread.
class Decryptor {
 public:
  // Throws ConfigError for a missing key.
  explicit Decryptor(const pipeline::Column& column);

  // Nothing if no key opens it.
  std::optional<std::string> decrypt(std::string_view stored);

 private:
  std::list<Cipher> ciphers_;
};

}  // namespace filedge::rows
