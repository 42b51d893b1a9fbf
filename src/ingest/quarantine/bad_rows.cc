#include "ingest/quarantine/bad_rows.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/crash_point.h"
#include "base/json.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "format/rows/record_writer.h"
#include "ingest/pipeline/redrop.h"
#include "store/hashed_file.h"

namespace filedge::ingest {
namespace {

constexpr int64_t kFaultsRecorded = 10;
constexpr size_t kMostUnwrittenBytes = 1 << 20;

std::string json_string(std::string_view text) {
  std::string quoted;
  rows::append_json_bytes(text, quoted);
  return quoted;
}

std::string lasting_path(const std::string& path) { return json_string(storable(store::canonical_location(path))); }

}  // namespace

BadRows::BadRows(const pipeline::Pipeline& pipeline, std::string path, const audit::Record& record, std::string sha256)
    : pipeline_(pipeline),
      path_(std::move(path)),
      hash_(std::move(sha256)),
      sidecar_(pipeline.quarantine ? pipeline.quarantine->sidecar_path(record.filename, record.hash)
                                   : record.quarantine_path.value()) {
  const std::optional<std::string>& earlier_sidecar = record.quarantine_path;
  if (earlier_sidecar && canonical_path(*earlier_sidecar) != canonical_path(sidecar_)) elsewhere_ = earlier_sidecar;
  noted_ = elsewhere_ && path_exists(redrop_note_path(*elsewhere_)) ? *elsewhere_ : sidecar_;
  redropped_ = read_redrop_note(noted_);
}

BadRows::~BadRows() {
  if (draft_) ::unlink(draft_->path().c_str());
}

void BadRows::add(const DataFault& fault, const rows::BadRecord& record) {
  if (record.may_hide_rows) {
    DataFault whole = fault;
    whole.problem += ", and runs over several lines, which may be rows, so it cannot be quarantined";
    throw DataError(std::move(whole));
  }
  if (count_++ < kFaultsRecorded) first_.push_back(fault);
  if (redropped_) redropped_->rows.erase(fault.row);
  if (const auto most = pipeline_.quarantine->max_invalid_rows; most && count_ > *most) {
    refuse_file(fmt::format("more rows are bad than max_invalid_rows: {}", *most));
  }
  append_line(fault, record);
  if (unwritten_.size() > kMostUnwrittenBytes) flush();
}

std::optional<std::string> BadRows::first_faults() const {
  Json faults = Json::array();
  for (const DataFault& fault : first_) {
    faults.push_back(
        {{"row", fault.row}, {"line", fault.line}, {"column", fault.column}, {"reason", fault.explanation()}});
  }
  return first_.empty() ? std::nullopt : std::optional(dump_json(faults));
}

void BadRows::check_whole_file(int64_t rows_read) const {
  refuse_if_redropped_rows_load();
  if (count_ == 0) return;
  const auto most = pipeline_.quarantine->max_invalid_fraction;
  if (!most || static_cast<double>(count_) / static_cast<double>(rows_read) <= *most) return;
  refuse_file(
      fmt::format("{} of {} are bad, more than max_invalid_fraction: {}", count_, count_of(rows_read, "row"), *most));
}

void BadRows::refuse_if_redropped_rows_load() const {
  if (!redropped_ || redropped_->rows.empty()) return;
  throw DataError(
      {.problem = fmt::format("it loads now, but was also redropped to '{}', so it would be in the table twice",
                              redropped_->path),
       .remedy = fmt::format("Take that File out with `filedge undo`, or delete it if it has not been loaded. Then "
                             "delete '{}', and requeue this File",
                             printable(redrop_note_path(noted_))),
       .row = *redropped_->rows.begin()});
}

void BadRows::refuse_file(const std::string& excess) const {
  throw DataError({.problem = fmt::format("{}, so nothing is loaded or quarantined. The first: {}", excess,
                                          first_.at(0).to_string())});
}

void BadRows::append_line(const DataFault& fault, const rows::BadRecord& record) {
  unwritten_ += fmt::format(R"({{"row_number":{},"column":{},"error":{},"row":{})", fault.row,
                            record.source ? json_string(*record.source) : "null", json_string(fault.explanation()),
                            record.fields);
  if (record.text) unwritten_ += R"(,"text":)" + json_string(*record.text);
  if (!record.omitted.empty()) {
    if (origin_.empty()) {
      origin_ = fmt::format(R"("file":{},"content_hash":"{}","config":{})", lasting_path(path_), hash_,
                            lasting_path(pipeline_.file));
      if (!record.conventions.empty()) origin_ += R"(,"conventions":)" + Json(record.conventions).dump();
      if (!record.relative_path.empty())
        origin_ += R"(,"relative_path":)" + json_string(storable(record.relative_path));
    }
    std::vector<std::string> names = record.omitted;
    for (std::string& name : names) name = json_string(name);
    unwritten_ += fmt::format(R"(,"omitted":{{"fields":[{}],"line":{},{}}})", join(names, ","), fault.line, origin_);
  }
  unwritten_ += "}\n";
}

void BadRows::flush() {
  if (!draft_) {
    const std::string& folder = pipeline_.quarantine->directory;
    create_folders(folder);
    draft_ = File::open(join_path(folder, "." + random_hex(16) + ".tmp"), O_WRONLY | O_CREAT | O_EXCL, 0600);
  }
  draft_->write(unwritten_);
  hasher_.update(unwritten_);
  unwritten_.clear();
}

// It may hold someone's corrections, but it no longer says which rows the table lacks.
void BadRows::retire(const std::string& sidecar) {
  const std::string retired = sidecar + std::string(pipeline::kReplacedSuffix);
  rename_file(sidecar, retired);
  sync_folder(parent_folder(sidecar));
  log::warning("pipeline.quarantine",
               fmt::format("{}: its earlier sidecar is out of date, and is now {}. Do not redrop that one.",
                           printable(path_), quote(retired)),
               {{"path", path_}});
  crash_point("quarantine.old_sidecar_retired");
}

void BadRows::leave_old_folder() {
  if (const auto note = count_ > 0 ? read_redrop_note(*elsewhere_) : std::nullopt) write_redrop_note(sidecar_, *note);
  if (path_exists(*elsewhere_)) retire(*elsewhere_);
}

void BadRows::publish() {
  if (is_published_) return;
  std::string digest;
  if (count_ > 0) {
    flush();
    draft_->sync();
    digest = hasher_.finish_hex();
    crash_point("quarantine.draft_written");
  }
  if (path_exists(sidecar_) && store::fingerprint_file(sidecar_).sha256 != digest) retire(sidecar_);
  if (elsewhere_) leave_old_folder();
  if (count_ > 0) {
    rename_file(draft_->path(), sidecar_);
    draft_.reset();
    sync_folder(parent_folder(sidecar_));
    crash_point("quarantine.sidecar_durable");
    log::warning(
        "pipeline.quarantine",
        fmt::format("{}: setting {} aside in {}.", printable(path_), count_of(count_, "bad row"), printable(sidecar_)),
        {{"path", path_}, {"rows", count_}});
  }
  is_published_ = true;
}

}  // namespace filedge::ingest
