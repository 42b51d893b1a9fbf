// The files that are still in the directory have the bytes that were loaded.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/file.h"
#include "base/text.h"
#include "ingest/discover/file_choice.h"
#include "ingest/discover/partition.h"
#include "ingest/proof/checks_internal.h"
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

void check_directory(Case& subject, const std::string& directory, bool allows_reused_names) {
  ingest::Choice choice = ingest::choose_files(directory, subject.pipeline, {});
  std::ranges::sort(choice.files, natural_less, &ingest::ChosenFile::path);
  if (!choice.directory_exists) throw ConfigError("the directory " + quote(directory) + " does not exist.");
  // No run has seen an archive that the Files were moved to, so there only their names are known.
  Contents expected = contents_by_path(subject, directory);
  const bool is_archive = expected.empty();
  if (is_archive) expected = contents_by_name(subject.files);
  // In the other modes a new version of a file is meant to replace the old one's rows.
  const bool expects_new_versions = allows_reused_names || subject.pipeline.write_mode != pipeline::WriteMode::kAppend;

  int64_t unseen = 0;
  for (const ingest::ChosenFile& file : choice.files) {
    std::string hash;
    try {
      hash = store::fingerprint_file(join_path(directory, file.path)).sha256;
    } catch (const store::FileChanged& change) {
      subject.report.notes.push_back(fmt::format("{} was not checked, because {}.", quote(file.path), change.what()));
      continue;
    }
    ++subject.report.files_hashed;
    if (std::string own = ingest::hash_in_folders(hash, file.path); subject.files.contains(own)) hash = std::move(own);
    const bool is_known = subject.files.contains(hash);
    unseen += is_known ? 0 : 1;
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
