// What is kept of an `erase`, so that no reload brings its rows back: fingerprints, and no value.
#pragma once

#include <functional>
#include <set>

#include "format/rows/digest/clear_bytes.h"
#include "ingest/pipeline/reading.h"

namespace filedge::ingest {

struct Erasure {
  std::string salt;
  std::vector<rows::DigestColumn> columns;
  // By column, empty unless it is encrypted: tells which of its keys its values were fingerprinted with.
  std::vector<std::string> key_tags;
  // By column, empty unless it is hashed: it is the hashes that were fingerprinted, so they must stay the same.
  std::vector<std::string> hashings;
  std::set<std::string> fingerprints;
  int64_t position = 0;  // above that of every File that the table had

  // With no fingerprints yet, for these declared columns.
  static Erasure by(const pipeline::Reading& reading, const std::vector<size_t>& positions, const std::string& salt);

  // The same when the same rows are erased again.
  std::string id() const;
  // The same for erasures that one Fingerprinter serves.
  std::string shape() const;
  std::string to_text() const;
  // Throws ConfigError.
  static Erasure parse(const std::string& text);
};

// A row's value in the declared column at a position, as it is stored.
using ValueAt = std::function<rows::Stored(size_t position)>;

// For one thread.
class Fingerprinter {
 public:
  // `reading` must outlive it. Throws DataError if that lacks one of the columns or keys, and ConfigError.
  Fingerprinter(const Erasure& erasure, const pipeline::Reading& reading);

  std::string of(const ValueAt& value_at);

 private:
  struct Part {
    rows::DigestColumn form;
    size_t position;
    std::unique_ptr<rows::Hmac> secret;  // so that the fingerprint gives away no more than the table does
  };

  rows::Hmac salt_;
  rows::ClearBytes clear_;
  std::vector<Part> parts_;
};

}  // namespace filedge::ingest
