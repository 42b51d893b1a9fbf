#include "ingest/load/file_history.h"

#include <map>

#include "base/file.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "format/rows/file_reader.h"
#include "ingest/discover/partition.h"
#include "ingest/load/delivered_file.h"
#include "store/store.h"

namespace filedge::ingest {

void FileHistory::read(const std::set<std::string>& except_hashes, const Visit& visit) {
  std::map<std::string, std::string> archived;
  for (const sql::Row& row : database_.query_if_current(
           "SELECT content_hash, location FROM etl_archive WHERE pipeline = $1", {pipeline_.name}))
    archived[row[0].text()] = row[1].text();
  // One that only waits has used up no attempt.
  for (const audit::Record& record : database_.records(
           "pipeline = $1 AND passed_over IS NULL AND (state <> 'FAILED' OR attempt_count = 0)", {pipeline_.name})) {
    if (except_hashes.contains(record.hash)) continue;
    throw_if_stop_requested();
    const auto pass_over = [&](const std::exception& error) {
      log::write(log::Level::kDebug, "pipeline.history", printable(record.path) + ": " + error.what());
    };
    std::string location = join_path(record.directory, record.path);
    try {
      if (archived.contains(record.hash) && store::stamp_of(archived[record.hash])) location = archived[record.hash];
      if (store::stamp_of(location)) read_file(record, location, visit);
    } catch (const DataError& error) {
      pass_over(error);
    } catch (const store::FileChanged& error) {
      pass_over(error);
    } catch (const store::Withheld& error) {
      pass_over(error);
    }
  }
}

void FileHistory::read_file(const audit::Record& record, const std::string& location, const Visit& visit) {
  const store::Fingerprint fingerprint = store::fingerprint_file(location);
  if (!is_known_by(record.hash, fingerprint.sha256, record.path)) throw store::FileChanged("it has changed");
  ErasedRows erased(pipeline_.reading, migrations_);
  for (const std::string& erasure : erasures_.of(record, [](const delivery::Text&) { return true; }))
    erased.add(erasure);

  const SharedMemoryState memory_state = memory_.latest();
  rows::ReadOptions options{.threads = 1, .relative_path = record.path};
  options.memory = &memory_state->facts;
  DeliveredFile delivered(pipeline_, location, fingerprint);
  const auto input = delivered.open();
  rows::FileReader reader(pipeline_.reading, *input, options);
  rows::until_read([&] {
    while (const std::optional<rows::Batch> batch = reader.next()) {
      for (size_t row = 0; row < batch->size; ++row) {
        if (!erased.covering(*batch, row)) visit(*batch, row);
      }
    }
    return true;
  });
}

bool FileHistory::was_erased(const rows::Batch& batch, size_t row) {
  if (!ever_erased_) {
    ErasedRows& erased = ever_erased_.emplace(pipeline_.reading, migrations_);
    for (const std::string& erasure : erasures_.all()) erased.add(erasure);
  }
  return ever_erased_->covering(batch, row) != nullptr;
}

}  // namespace filedge::ingest
