#include "source/compact/batch.h"

#include "base/time.h"
#include "format/manifest/writer.h"

namespace filedge::compact {
namespace {

constexpr const char* kProducer = "https://github.com/tongqqiu/filedge#compactor";
constexpr size_t kMostInputsBytes = manifest::kLargestBytes - (4 << 10);
constexpr size_t kLongestJob = 256;

using Job = std::pair<std::string, std::string>;

Job mixed_job() { return {"filedge", "compact"}; }

Job job_of(const manifest::Manifest* manifest) {
  if (manifest == nullptr || manifest->source_type.size() + manifest->source_name.size() > kLongestJob) {
    return mixed_job();
  }
  return {manifest->source_type, manifest->source_name};
}

}  // namespace

Batch::Batch(landing::FileName name, const landing::Staging& staging)
    : staging_(staging),
      record_{.name = std::move(name)},
      data_(staging.begin("data", {.gzip = record_.name.extension.ends_with(".gz")})),
      started_at_(now_micros()) {}

bool Batch::add(const InputFile& file) {
  const manifest::Manifest* manifest = file.manifest();
  const Json inputs = file.manifest_inputs();
  const size_t bytes = dump_json(inputs).size();
  if (inputs_bytes_ + bytes > kMostInputsBytes) return false;

  file.append_to(data_);
  inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  inputs_bytes_ += bytes;
  job_ = size() == 0 || job_of(manifest) == job_ ? job_of(manifest) : mixed_job();
  const store::Fingerprint& fingerprint = file.fingerprint();
  record_.inputs.push_back({.name = file.name(),
                            .hash = file.hash(),
                            .identity = file.identity(),
                            .text_hash = file.text_hash(),
                            .text_bytes = file.text_bytes(),
                            .skipped_records = file.skipped_records(),
                            .record_count = file.record_count(),
                            .stamp = fingerprint.stamp_is_proof ? fingerprint.stamp.to_string() : ""});
  contents_.add(record_.inputs.back());
  line_hashes_.insert(line_hashes_.end(), file.line_hashes().begin(), file.line_hashes().end());
  needs_line_hashes_ = needs_line_hashes_ || !file.has_offsets();
  return true;
}

landing::Parcel Batch::finish(const std::string& run_id) {
  const auto describe = [&](const std::string& hash) {
    record_.hash = hash;
    return manifest::write({.source_type = job_.first,
                            .source_name = job_.second,
                            .producer = kProducer,
                            .run_id = run_id,
                            .started_at = started_at_,
                            .finished_at = now_micros(),
                            .record_count = record_.record_count(),
                            .file_name = record_.name.plain(),
                            .content_hash = hash,
                            .inputs = std::move(inputs_)});
  };
  return staging_.finish(record_.name, data_, describe);
}

}  // namespace filedge::compact
