// Files that come encrypted or signed.
#pragma once

#include <memory>

#include "format/pgp/clear_file.h"
#include "ingest/pipeline/reading.h"

namespace filedge::format {

// By its first few dozen bytes.
bool starts_like_pgp(std::string_view start);

// Throws ConfigError if gpg or a key is missing.
void check_pgp_keys(const pipeline::Pgp& pgp);

// Null if the pipeline takes `input` as it is, as it does what this has returned. Otherwise all of it has been read,
// and has passed the integrity check and `signed_by`. Throws DataError, ConfigError, or what the Input throws.
std::unique_ptr<ClearFile> decrypt(const store::Input& input, const pipeline::Reading& reading);

}  // namespace filedge::format
