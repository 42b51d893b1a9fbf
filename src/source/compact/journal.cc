#include "source/compact/journal.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"

namespace filedge::compact {
namespace {

constexpr int kVersion = 2;
constexpr const char* kRecord = ".json";
constexpr const char* kLanded = ".landed";
constexpr const char* kDropped = ".dropped";
constexpr const char* kNeedsAuditDb = "needs-audit-db";

std::string name_of(int64_t number, const char* suffix) { return fmt::format("{:08}{}", number, suffix); }

std::string name_of_line_hashes(const landing::FileName& batch) { return "lines-" + batch.stem; }

static_assert(std::endian::native == std::endian::little, "line hashes are stored as they are in memory");

// A name that is not UTF-8 would not survive JSON as it is.
Json to_json(const RecordedInput& input) {
  Json value = {{"name", storable(input.name)}, {"sha256", input.hash}, {"record_count", input.record_count}};
  if (input.identity != input.hash) value["identity"] = input.identity;
  if (input.text_hash != input.hash) value["text_sha256"] = input.text_hash;
  value["text_bytes"] = input.text_bytes;
  if (input.skipped_records > 0) value["skipped_records"] = input.skipped_records;
  if (!input.stamp.empty()) value["stamp"] = input.stamp;
  return value;
}

RecordedInput input_in(const Json& value) {
  const auto hash = value.at("sha256").get<std::string>();
  return {.name = value.at("name").get<std::string>(),
          .hash = hash,
          .identity = value.value("identity", hash),
          .text_hash = value.value("text_sha256", hash),
          .text_bytes = value.value("text_bytes", uint64_t{0}),
          .skipped_records = value.value("skipped_records", int64_t{0}),
          .record_count = value.at("record_count").get<int64_t>(),
          .stamp = value.value("stamp", "")};
}

}  // namespace

int64_t BatchRecord::record_count() const {
  int64_t count = 0;
  for (const RecordedInput& input : inputs) count += input.record_count;
  return count;
}

void Contents::add(const RecordedInput& input) {
  identities_.insert(input.identity);
  if (input.identity == input.hash) identities_.insert(input.text_hash);
  sizes_.insert(input.text_bytes);
  names_.insert(unpacked_name(input.name));
}

bool Contents::holds(const InputFile& file) const {
  return holds(file.identity()) || (!file.stands_for_a_range_alone() && holds(file.text_hash()));
}

Journal::Journal(const std::string& output, const landing::Staging& staging)
    : location_(join_path(output, ".filedge/compact")), folder_(location_), staging_(staging) {
  std::map<int64_t, std::set<std::string>> suffixes;
  for (const std::string& name : folder_.names_starting_with("")) {
    int64_t number = 0;
    const char* suffix = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    if (number > 0) suffixes[number].insert(suffix);
    needs_audit_db_ |= name == kNeedsAuditDb;
  }
  // Whoever wrote the last of them may have died before making it durable.
  folder_.sync();
  if (suffixes.empty()) return;

  last_number_ = suffixes.rbegin()->first;
  for (int64_t number = suffixes.begin()->first; number <= last_number_; ++number) {
    BatchRecord batch = read(number);
    if (suffixes[number].contains(kLanded)) {
      remember(batch);
    } else if (!suffixes[number].contains(kDropped)) {
      unsettled_.push_back(std::move(batch));
    }
  }
}

BatchRecord Journal::read(int64_t number) {
  const Location where{join_path(location_, name_of(number, kRecord))};
  const auto text = folder_.read(name_of(number, kRecord));
  try {
    const Json root = Json::parse(text.value_or(""));
    refuse_later_format("this record", root.at("version"), kVersion, where);
    BatchRecord batch{.number = number,
                      .name = {root.at("stem").get<std::string>(), root.at("extension").get<std::string>()},
                      .hash = root.at("sha256").get<std::string>()};
    for (const Json& input : root.at("inputs")) batch.inputs.push_back(input_in(input));
    return batch;
  } catch (const Json::exception&) {
    throw ConfigError(where, fmt::format("this record is {}, so its Files could be compacted twice. Restore it.",
                                         text ? "damaged" : "missing"));
  }
}

bool Journal::create(const std::string& name, const std::string& text) {
  const landing::StagedFile staged = staging_.stage(name, text);
  staged.contents.file().sync();
  const bool is_ours = folder_.create(name, staged) || folder_.hash_of(name) == staged.hash;
  folder_.sync();
  return is_ours;
}

void Journal::record(BatchRecord& batch, std::span<const uint64_t> line_hashes) {
  Json inputs = Json::array();
  for (const RecordedInput& input : batch.inputs) inputs.push_back(to_json(input));
  const Json root = {{"version", kVersion},
                     {"stem", batch.name.stem},
                     {"extension", batch.name.extension},
                     {"sha256", batch.hash},
                     {"inputs", std::move(inputs)}};
  batch.number = ++last_number_;
  const std::string lines(reinterpret_cast<const char*>(line_hashes.data()), line_hashes.size_bytes());
  if ((!lines.empty() && !create(name_of_line_hashes(batch.name), lines)) ||
      !create(name_of(batch.number, kRecord), dump_json(root) + "\n")) {
    throw Unavailable(
        "another `filedge compact` is writing to this output, so this one stops. No File is in two batches.",
        Unavailable::Retry::kPointless);
  }
}

bool Journal::has_landed(const BatchRecord& batch) {
  return folder_.hash_of(name_of(batch.number, kLanded)).has_value();
}

void Journal::mark_landed(const BatchRecord& batch) {
  create(name_of(batch.number, kLanded), "");
  remember(batch);
}

void Journal::mark_dropped(const BatchRecord& batch) { create(name_of(batch.number, kDropped), ""); }

void Journal::note_audit_db_is_needed() {
  if (!needs_audit_db_) create(kNeedsAuditDb, "");
  needs_audit_db_ = true;
}

void Journal::refuse_if_audit_db_is_needed() const {
  if (!needs_audit_db_) return;
  throw ConfigError(fmt::format(
      "an earlier run left out Files that were loaded already. Give --audit-db-url again, or move those Files away "
      "and delete '{}'.",
      printable(join_path(location_, kNeedsAuditDb))));
}

void Journal::remember(const BatchRecord& batch) {
  int64_t first_record = 0;
  for (const RecordedInput& input : batch.inputs) {
    contents_.add(input);
    stamps_[input.name] = input.stamp;
    histories_[unpacked_name(storable(input.name))].push_back(
        {landed_.size(), first_record, input.record_count, input.text_hash});
    first_record += input.record_count;
  }
  landed_.push_back({batch.name, batch.hash});
}

const std::vector<Taking>& Journal::history_of(const std::string& name) const {
  static const std::vector<Taking> none;
  const auto found = histories_.find(unpacked_name(storable(name)));
  return found == histories_.end() ? none : found->second;
}

std::optional<LineHashes> Journal::read_line_hashes(const landing::FileName& batch) {
  const auto bytes = folder_.read(name_of_line_hashes(batch));
  if (!bytes || bytes->size() < sizeof(uint64_t)) return std::nullopt;
  LineHashes hashes(bytes->size() / sizeof(uint64_t));
  std::memcpy(hashes.data(), bytes->data(), hashes.size() * sizeof(uint64_t));
  return hashes;
}

bool Journal::holds_unchanged(const std::string& name, const std::string& stamp) const {
  const auto found = stamps_.find(name);
  return found != stamps_.end() && found->second == stamp;
}

}  // namespace filedge::compact
