// The files that are still in the directory have the bytes that were loaded.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/file.h"
#include "base/text.h"
#include "ingest/proof/checks_internal.h"
#include "ingest/proof/values/loaded_file.h"
#include "store/hashed_file.h"
#include "store/store.h"

namespace filedge::proof {
namespace {

// Every content that a path, or a name, has had.
using Contents = std::unordered_map<std::string, std::set<std::string>>;

Contents contents_by_path(Case& subject, const std::string& directory) {
  Contents contents;
  if (!subject.database.has_events()) return contents;
  subject.database.read([&](sql::Connection& connection) {
    connection.run(
        "SELECT path, content_hash FROM etl_file_paths WHERE pipeline = $1 AND directory = $2 UNION ALL "
        "SELECT path, content_hash FROM etl_file_events JOIN etl_file_audit USING (pipeline, content_hash) "
        "WHERE pipeline = $1 AND directory = $2 AND kind = 'delivered'",
        {subject.pipeline.name, storable(store::canonical_location(directory))},
        [&](const sql::Row& row) { contents[row[0].text()].insert(row[1].text()); });
  });
  return contents;
}

Contents contents_by_name(const AuditedFiles& files) {
  Contents contents;
  for (const auto& [hash, file] : files) contents[file.record.filename].insert(hash);
  return contents;
}

void add_if_loaded(Case& subject, const std::string& earlier_hash, const std::string& path, const std::string& hash) {
  const auto earlier = subject.files.find(earlier_hash);
  if (earlier_hash == hash || earlier == subject.files.end() || !earlier->second.is_loaded()) return;
  if (earlier->second.record.row_count == 0 && subject.files.contains(hash)) return;
  subject.add(
      "file_altered", earlier->second.record,
      fmt::format("{} no longer has the bytes that were loaded: its hash is now {}.", quote(path), hash.substr(0, 12)),
      "Restore it; or if new data comes under old names, add --allow-reused-names. If it corrects the old File" +
          subject.take_out(earlier_hash));
}

}  // namespace

void check_directory(Case& subject, const std::string& directory, bool allows_reused_names, const OnFile& on_file) {
  const FoundFiles found = find_files_below(directory, subject.pipeline);
  // No run has seen an archive that the Files were moved to, so there only their names are known.
  Contents expected = contents_by_path(subject, directory);
  const bool is_archive = expected.empty();
  if (is_archive) expected = contents_by_name(subject.files);
  // In the other modes a new version of a file is meant to replace the old one's rows.
  const bool expects_new_versions = allows_reused_names || subject.pipeline.write_mode != pipeline::WriteMode::kAppend;

  int64_t unseen = 0;
  const auto knows = [&](const std::string& hash) { return subject.files.contains(hash); };
  for (const ingest::ChosenFile& file : found.files) {
    const std::string path = join_path(directory, file.path);
    std::string hash;
    try {
      const store::Fingerprint fingerprint = store::fingerprint_file(path);
      hash = known_hash(path, file.path, fingerprint, subject.pipeline.reading, knows);
      if (knows(hash)) on_file(hash, path, fingerprint);
      // A packed copy may be all that is left of the File.
      if (knows(hash) && knows(subject.files.at(hash).record.same_as))
        on_file(subject.files.at(hash).record.same_as, path, fingerprint);
    } catch (const store::FileChanged& change) {
      subject.report.notes.push_back(fmt::format("{} was not checked, because {}.", quote(file.path), change.what()));
      continue;
    }
    ++subject.report.files_hashed;
    const bool is_known = knows(hash);
    unseen += is_known || !found.chosen.contains(file.path) ? 0 : 1;
    if (is_archive ? is_known : expects_new_versions) continue;
    // Our own producer vouches for these bytes, as when a topic that was created again reuses a name.
    if (is_known && subject.files.at(hash).manifest_hash == hash) continue;
    if (is_known && subject.files.at(hash).is_duplicate()) continue;
    for (const std::string& earlier : expected[storable(is_archive ? base_name(file.path) : file.path)]) {
      add_if_loaded(subject, earlier, file.path, hash);
    }
  }
  if (unseen > 0) {
    subject.report.notes.push_back(
        fmt::format("{} has {} that no run has seen yet.", quote(directory), count_of(unseen, "File")));
  }
}

}  // namespace filedge::proof
