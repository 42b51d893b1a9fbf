#include "source/compact/input_file.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <cerrno>

#include "base/sha256.h"
#include "base/text.h"
#include "format/manifest/offsets.h"
#include "format/manifest/writer.h"
#include "format/ndjson/ndjson.h"
#include "format/text/lines.h"
#include "format/text/text_source.h"
#include "store/store.h"

namespace filedge::compact {
namespace {

constexpr size_t kLargestKeptText = 4 << 20;

std::string_view without_byte_order_mark(std::string_view line) {
  return line.starts_with("\uFEFF") ? line.substr(3) : line;
}

bool is_object(std::string_view line, format::JsonParser& parser) {
  return trim(line).starts_with('{') && parser.check_value(line) == format::JsonFlaw::kNone;
}

}  // namespace

std::string unpacked_name(const std::string& name) {
  const std::string lower = ascii_lower(name);
  return lower.ends_with(".gz") || lower.ends_with(".zst") ? name.substr(0, name.rfind('.')) : name;
}

InputFile::InputFile(const std::string& folder, std::string name)
    : name_(std::move(name)),
      path_(join_path(folder, name_)),
      fingerprint_(store::fingerprint_file(path_)),
      unpacked_(measure_unpacked(bytes())) {
  read_sidecar();
}

void InputFile::read_sidecar() {
  const std::string path = path_ + std::string(manifest::kSuffix);
  const auto input = store::store_of(path).open(path);
  if (!input) return;
  sidecar_version_ = input->version();
  sidecar_ = manifest::parse(store::read_up_to(*input, manifest::kLargestBytes + 1));
}

const manifest::Manifest* InputFile::manifest() const {
  return sidecar_ ? std::get_if<manifest::Manifest>(&*sidecar_) : nullptr;
}

bool InputFile::stands_for_a_range_alone() const {
  return manifest() != nullptr && manifest()->record_count == 0 && manifest()->source_range;
}

bool InputFile::has_offsets() const {
  return manifest() != nullptr && !manifest::offset_ranges(manifest()->payload).empty();
}

std::string InputFile::identity() const {
  if (kept_inputs_) return sha256_hex("repacked " + hash());
  if (!stands_for_a_range_alone()) return hash();
  return sha256_hex(hash() + dump_json(Json::parse(manifest()->payload).at("inputs")));
}

void InputFile::for_each_chunk(const std::function<void(std::string_view)>& take) const {
  constexpr size_t kSmallestBlock = 16 << 10;
  constexpr size_t kLargestBlock = 1 << 20;
  const store::HashedFile input = bytes();
  const pipeline::Reading reading{.format = &format::kNdjson};
  format::TextSource source({.reading = reading,
                             .input = input,
                             .block_bytes = std::clamp<size_t>(input.size(), kSmallestBlock, kLargestBlock)});
  const auto cut = [](std::string_view text, bool at_end) { return format::cut_lines(text, at_end, 0); };
  while (const auto chunk = source.next_chunk(cut)) take(chunk->text);
}

void InputFile::check(format::JsonParser& parser) {
  int64_t line_number = 0;
  text_.emplace();
  for_each_chunk([&](std::string_view chunk) {
    format::LineReader lines(chunk);
    while (auto line = lines.next()) {
      ++line_number;
      line = without_byte_order_mark(*line);
      if (format::is_blank_line(*line)) continue;
      const std::string_view record = trim(*line);
      line_hashes_.push_back(XXH3_64bits(record.data(), record.size()));
      // The line is not shown: no pipeline says here which of its values are protected.
      if (!is_object(*line, parser)) {
        throw DataError({.problem = "this is not one valid JSON object in UTF-8",
                         .remedy = "Mend the File, or load it by itself",
                         .line = line_number});
      }
    }
    if (text_ && text_->size() + chunk.size() > kLargestKeptText) text_.reset();
    if (text_) *text_ += chunk;
  });
  check_manifest();
}

void InputFile::check_manifest() const {
  if (!sidecar_) return;
  const auto refuse = [](std::string problem) {
    throw DataError({.problem = std::move(problem), .remedy = "Have the File and its manifest sent again"});
  };
  if (const auto* invalid = std::get_if<manifest::Invalid>(&*sidecar_)) {
    refuse(fmt::format("{} ({})", invalid->category, invalid->detail));
  }
  if (manifest()->record_count.value_or(record_count()) != record_count()) {
    refuse(fmt::format("manifest_record_count_mismatch (it says {}, but the File has {})",
                       count_of(*manifest()->record_count, "record"), record_count()));
  }
  const std::string written = manifest::recorded_in(manifest()->payload).content_hash;
  if (!written.empty() && written != hash()) refuse("its bytes are not those that its manifest describes");
}

void InputFile::keep(std::vector<bool> keeps) {
  keeps_ = std::move(keeps);
  LineHashes kept;
  for (size_t i = 0; i < line_hashes_.size(); ++i) {
    if (keeps_.at(i)) kept.push_back(line_hashes_[i]);
  }
  line_hashes_ = std::move(kept);
}

void InputFile::skip_records(int64_t count) {
  if (count == 0) return;
  skipped_records_ = count;
  std::vector<bool> keeps(count, false);
  keeps.resize(line_hashes_.size(), true);
  keep(std::move(keeps));
}

void InputFile::keep_only(std::vector<bool> keeps, Json inputs) {
  keep(std::move(keeps));
  kept_inputs_ = std::move(inputs);
}

Json InputFile::manifest_inputs() const {
  if (kept_inputs_) return *kept_inputs_;
  return manifest::inputs_for({.name = storable(name_),
                               .content_hash = hash(),
                               .record_count = record_count(),
                               .sidecar = manifest() != nullptr ? manifest()->payload : "",
                               .text_hash = unpacked_ ? text_hash() : "",
                               .text_bytes = text_bytes(),
                               .skipped_records = skipped_records_});
}

void InputFile::append_to(landing::FileWriter& out) const {
  bool is_line_open = false;
  const auto append = [&](std::string_view chunk) {
    if (chunk.empty()) return;
    is_line_open = !format::is_line_break(chunk.back());
    out.buffer() += chunk;
    out.flush_if_full();
  };
  if (!keeps_.empty()) {
    size_t number = 0;
    for_each_chunk([&](std::string_view chunk) {
      format::LineReader lines(chunk);
      for (size_t start = 0; const auto line = lines.next(); start = lines.offset()) {
        if (format::is_blank_line(without_byte_order_mark(*line)) || !keeps_.at(number++)) continue;
        append(chunk.substr(start, lines.offset() - start));
      }
    });
  } else if (text_) {
    append(*text_);
  } else {
    for_each_chunk(append);
  }
  if (is_line_open) append("\n");
}

}  // namespace filedge::compact
