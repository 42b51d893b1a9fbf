#include "ingest/discover/manifest_file.h"

#include <fmt/format.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "store/input.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

manifest::Outcome read_manifest(const std::string& path) {
  try {
    return manifest::parse(store::read_up_to(*store::open_input(path), manifest::kLargestBytes + 1));
  } catch (const FileError& error) {
    if (error.worth_retrying()) throw;
    return manifest::Invalid{"manifest_missing", error.error_number() == ENOENT ? "" : error.what()};
  } catch (const store::Withheld& error) {
    return manifest::Invalid{"manifest_missing", error.what()};
  } catch (const store::FileChanged& change) {
    return manifest::Invalid{"manifest_malformed_json", change.what()};
  }
}

bool is_worth_reading(const std::string& file_path, pipeline::ManifestPolicy policy) {
  if (policy != pipeline::ManifestPolicy::kOptional) return true;
  const std::string path = file_path + std::string(manifest::kSuffix);
  return store::stamp_of(path).has_value();
}

}  // namespace

ManifestFile::ManifestFile(const std::string& file_path, pipeline::ManifestPolicy policy)
    : ManifestFile(file_path, policy, is_worth_reading(file_path, policy)) {}

ManifestFile::ManifestFile(const std::string& file_path, pipeline::ManifestPolicy policy, bool is_listed)
    : path_(file_path + std::string(manifest::kSuffix)), required_(policy == pipeline::ManifestPolicy::kRequired) {
  if (policy == pipeline::ManifestPolicy::kDisabled || (!required_ && !is_listed)) return;
  manifest::Outcome outcome = is_listed ? read_manifest(path_) : manifest::Invalid{"manifest_missing"};
  if (auto* valid = std::get_if<manifest::Manifest>(&outcome)) {
    manifest_ = std::make_shared<manifest::Manifest>(std::move(*valid));
  } else {
    invalid_ = std::get<manifest::Invalid>(outcome);
  }
}

std::string ManifestFile::describe(const manifest::Invalid& invalid) const {
  std::string message = invalid.category + ": " + printable(path_);
  if (!invalid.detail.empty()) message += " (" + invalid.detail + ")";
  return message;
}

void ManifestFile::check_validity() const {
  if (!invalid_) return;
  if (required_) throw DataError({.problem = describe(*invalid_)});
  log::warning("pipeline.manifest", describe(*invalid_), {{"path", path_}});
}

void ManifestFile::check_record_count(int64_t rows_read) const {
  if (!manifest_ || manifest_->record_count.value_or(rows_read) == rows_read) return;
  const std::string counts = fmt::format("it says {}, but the File has {}",
                                         count_of(*manifest_->record_count, "record"), count_of(rows_read, "row"));
  throw DataError({.problem = describe({"manifest_record_count_mismatch", counts}),
                   .remedy = "Have both sent again. If the File is whole, correct the manifest"});
}

}  // namespace filedge::ingest
