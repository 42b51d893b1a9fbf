// One small File on its way into a batch.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "format/manifest/manifest.h"
#include "format/ndjson/json_parser.h"
#include "source/compact/unpacked.h"
#include "source/landing/staged_file.h"
#include "store/hashed_file.h"

namespace filedge::compact {

// One for each record, of its line without the white space around it. They are stored, so the hash never changes.
using LineHashes = std::vector<uint64_t>;

// Without .gz or .zst.
std::string unpacked_name(const std::string& name);

// What shows that a file and its manifest are still those that were read.
struct AsRead {
  store::Version file;
  std::optional<store::Version> manifest;
};

// Everything here reads the bytes that were hashed, or throws FileChanged.
class InputFile {
 public:
  // Hashes the file and reads its manifest. Throws DataError if it cannot be unpacked.
  InputFile(const std::string& folder, std::string name);

  const std::string& name() const { return name_; }
  const std::string& hash() const { return fingerprint_.sha256; }
  const store::Fingerprint& fingerprint() const { return fingerprint_; }
  AsRead as_read() const { return {{fingerprint_.stamp, fingerprint_.tag}, sidecar_version_}; }
  store::HashedFile bytes() const { return {path_, fingerprint_}; }
  // After unpacking.
  const std::string& text_hash() const { return unpacked_ ? unpacked_->hash : hash(); }
  uint64_t text_bytes() const { return unpacked_ ? unpacked_->size : fingerprint_.stamp.size; }
  // Null if it has none, or one that is not valid.
  const manifest::Manifest* manifest() const;
  // Its hash. But all Files without records have the same bytes, so then their manifests' ranges count too.
  std::string identity() const;
  bool stands_for_a_range_alone() const;
  bool has_offsets() const;

  // Throws DataError for a line that is no JSON object, and for a manifest that is bad or describes other bytes:
  // inside a batch, the first would fail all the other Files and the second would go unnoticed.
  void check(format::JsonParser& parser);

  // The rest is for after `check`. These two leave records out, and at most one of them may be called.
  void skip_records(int64_t count);
  // Of a batch: `keeps` has an entry for each record, and `inputs` are those of the records that are kept.
  void keep_only(std::vector<bool> keeps, Json inputs);

  // Of the records that are not left out.
  int64_t record_count() const { return std::ssize(line_hashes_); }
  const LineHashes& line_hashes() const { return line_hashes_; }
  int64_t skipped_records() const { return skipped_records_; }
  // What stands for it in a batch's manifest.
  Json manifest_inputs() const;
  // Its lines as they are, unpacked, with no byte order mark, and with an end to the last.
  void append_to(landing::FileWriter& out) const;

 private:
  void for_each_chunk(const std::function<void(std::string_view)>& take) const;
  void read_sidecar();
  void check_manifest() const;
  void keep(std::vector<bool> keeps);

  std::string name_;
  std::string path_;
  store::Fingerprint fingerprint_;
  std::optional<manifest::Outcome> sidecar_;
  std::optional<store::Version> sidecar_version_;
  std::optional<Unpacked> unpacked_;
  LineHashes line_hashes_;
  std::vector<bool> keeps_;  // empty if no record is left out
  int64_t skipped_records_ = 0;
  std::optional<Json> kept_inputs_;
  std::optional<std::string> text_;  // unless it is large
};

}  // namespace filedge::compact
