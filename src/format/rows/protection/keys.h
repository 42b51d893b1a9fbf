// The keys of protected columns. env:NAME holds base64, and secrets:/PATH the bytes themselves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/pipeline/column.h"

namespace filedge::rows {

struct ColumnKeys {
  std::optional<std::string> encrypt;
  std::optional<std::string> hash;
};

// All throw ConfigError, which never shows a key.
std::string load_encryption_key(const pipeline::KeyReference& key);
ColumnKeys load_keys(const pipeline::Column& column);
// Of an encrypted column: its key, then its previous_keys.
std::vector<std::string> load_decryption_keys(const pipeline::Column& column);

}  // namespace filedge::rows
