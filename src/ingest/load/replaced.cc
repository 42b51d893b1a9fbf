#include "ingest/load/replaced.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>

#include "base/file.h"
#include "base/text.h"
#include "ingest/pipeline/redrop.h"
#include "ingest/quarantine/redrop_note.h"

namespace filedge::ingest {
namespace {

audit::Record record_of(audit::Intake& intake, const delivery::KnownFile& file) {
  return intake.record_of(file.hash).value_or(audit::Record{.hash = file.hash, .filename = file.origin.filename});
}

}  // namespace

std::optional<std::string> sidecar_of(const pipeline::Pipeline& pipeline, const audit::Record& record) {
  if (record.quarantine_path || !pipeline.quarantine) return record.quarantine_path;
  return pipeline.quarantine->sidecar_path(record.filename, record.hash);
}

void check_was_not_redropped(const pipeline::Pipeline& pipeline, audit::Intake& intake,
                             const delivery::KnownFile& earlier) {
  const auto sidecar =
      earlier.entry.quarantined_count > 0 ? sidecar_of(pipeline, record_of(intake, earlier)) : std::nullopt;
  if (!sidecar) return;
  const std::optional<RedropNote> note = read_redrop_note(*sidecar);
  if (!note) return;
  throw DataError(
      {.problem = fmt::format("it takes the place of {}, whose bad rows were redropped to {}, so they would come twice",
                              earlier.describe(), quote(note->path)),
       .remedy = fmt::format("Take that File out with `filedge undo`, or delete it if it has not been loaded. Then "
                             "delete '{}', and run again",
                             printable(redrop_note_path(*sidecar)))});
}

void retire_sidecar(const pipeline::Pipeline& pipeline, const audit::Record& record) {
  const std::string path = sidecar_of(pipeline, record).value_or("");
  if (path.empty()) return;
  if (std::rename(path.c_str(), (path + std::string(pipeline::kReplacedSuffix)).c_str()) == 0) {
    sync_folder(parent_folder(path));
  } else if (errno != ENOENT) {
    throw FileError("rename", path, errno);
  }
}

void record_replacement(const pipeline::Pipeline& pipeline, audit::Intake& intake, const delivery::KnownFile& earlier,
                        const std::string& why) {
  retire_sidecar(pipeline, record_of(intake, earlier));
  intake.note_replaced(earlier, why);
}

}  // namespace filedge::ingest
