#include "ingest/proof/rows/erase.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/connector.h"
#include "dest/delivery/facts.h"
#include "dest/protocol/plan.h"
#include "format/rows/value_text.h"
#include "ingest/load/sparse_rows.h"
#include "ingest/proof/rows/erase_events.h"
#include "ingest/proof/values/layouts.h"

namespace filedge::proof {
namespace {

// A worker may load such rows again while they are being erased.
constexpr int kMostRounds = 5;

struct FileMatch {
  int64_t count = 0;
  uint64_t digest = 0;
  std::set<std::string> records;  // the stored values that tell its rows, as lines for SparseRows
};

struct Matches {
  dest::Census census;
  std::map<std::string, FileMatch> files;
  int64_t unaccounted_rows = 0;
  ingest::Erasure erasure;
};

// An encrypted value is found only by its very ciphertext.
std::string record_of(const pipeline::Reading& reading, const Where& where, const ingest::ValueAt& value_at) {
  std::vector<std::string> values;
  for (const size_t position : where.positions()) {
    values.push_back(reading.columns[position].encrypt ? rows::text_of(value_at(position))
                                                       : rows::text_of(where.value(position), 0));
  }
  return ingest::SparseRows::line_of(where.positions(), values);
}

// Under CDC and upsert it is the rows' keys that stay out, or an earlier File would bring the row back with other
// values.
Matches find_matches(const pipeline::Pipeline& pipeline, Where& where) {
  const pipeline::Reading& reading = pipeline.reading;
  const bool goes_by_rows =
      dest::has_unique_keys(pipeline) && std::ranges::any_of(where.positions(), [&](size_t position) {
        return std::ranges::count(reading.keys, position) == 0;
      });
  const ingest::Erasure blank =
      ingest::Erasure::by(reading, goes_by_rows ? reading.keys : where.positions(), pipeline.dest_table);
  ingest::Fingerprinter fingerprinter(blank, reading);
  Matches matches;
  std::optional<Layouts> layouts;
  const dest::Ledger* ledger = nullptr;
  const auto start = [&](const dest::Census& census) {
    matches = {.erasure = blank};
    layouts.emplace(pipeline, census);
    ledger = &census.ledger;
  };
  dest::Census census = where.find_rows(
      start, [&](std::string_view hash, const ingest::ValueAt& value_at, const rows::Stored&, auto values) {
        const auto entry = ledger->find(std::string(hash));
        if (entry == ledger->end() || entry->second.state != dest::State::kLoaded) {
          ++matches.unaccounted_rows;
          return;
        }
        FileMatch& file = matches.files[entry->first];
        ++file.count;
        file.records.insert(record_of(reading, where, value_at));
        if (const Layout& layout = layouts->of(entry->second); layout.has_digest())
          file.digest += rows::row_digest(layout.setup->columns, layout.digest_places, values);
        if (goes_by_rows) matches.erasure.fingerprints.insert(fingerprinter.of(value_at));
      });
  std::string scratch;
  if (!goes_by_rows)
    matches.erasure.fingerprints = {
        fingerprinter.of([&](size_t position) { return rows::stored_in(where.value(position), 0, scratch); })};
  matches.erasure.position = now_micros();
  for (const auto& [hash, entry] : census.ledger)
    matches.erasure.position = std::max(matches.erasure.position, entry.position);
  matches.census = std::move(census);
  return matches;
}

// The rows are taken out of the digest as they were found. So if they had been altered, that still shows.
dest::Erasing::File after_erasure(const std::string& hash, const Matches& matches) {
  dest::Erasing::File file{hash, matches.census.ledger.at(hash), matches.census.ledger.at(hash)};
  const FileMatch& match = matches.files.at(hash);
  file.after.erased_count += match.count;
  file.after.add_erasure(matches.erasure.id());
  if (auto digest = delivery::RowDigest::parse(file.before.row_digest)) {
    digest->sum -= match.digest;
    file.after.row_digest = digest->to_string();
  }
  return file;
}

void delete_rows(const pipeline::Pipeline& pipeline, const Where& where, const Matches& matches, EraseEvents& events,
                 Erased& erased) {
  dest::Connector connector(pipeline, sql::Access::kWrite);
  connector.prepare();
  for (auto next = matches.files.begin(); next != matches.files.end();) {
    dest::Erasing erasing{.facts = {{delivery::erasure_fact(matches.erasure.id()), matches.erasure.to_text()}},
                          .columns = where.positions()};
    std::set<std::string> records;
    delivery::Lookup lookup;
    for (; next != matches.files.end() && erasing.files.size() < dest::kMostEntriesPerCommit; ++next) {
      erasing.files.push_back(after_erasure(next->first, matches));
      records.insert(next->second.records.begin(), next->second.records.end());
      lookup.hashes.push_back(next->first);
    }
    ingest::SparseRows values(pipeline.reading, join({records.begin(), records.end()}, ""),
                              ingest::SparseRows::Values::kStored);
    erasing.values = &values;
    events.request_rows(erasing.files, connector.look_up(lookup));
    crash_point("erase.requested");
    if (!connector.erase(erasing)) continue;
    crash_point("erase.deleted");
    for (const dest::Erasing::File& file : erasing.files) erased.rows[file.hash] += matches.files.at(file.hash).count;
  }
}

}  // namespace

int64_t Erased::count() const {
  int64_t total = 0;
  for (const auto& [hash, count] : rows) total += count;
  return total;
}

Erased find_rows_to_erase(const pipeline::Pipeline& pipeline, Where& where) {
  const Matches matches = find_matches(pipeline, where);
  Erased erased{.unaccounted_rows = matches.unaccounted_rows};
  for (const auto& [hash, file] : matches.files) erased.rows[hash] = file.count;
  return erased;
}

Erased erase(const pipeline::Pipeline& pipeline, audit::Database& database, Where& where, const std::string& reason) {
  // This migrates the ledger, and finishes a write that was cut short.
  if (dest::Connector connector(pipeline, sql::Access::kWrite); connector.check()) connector.prepare();
  EraseEvents events(database, pipeline.name, where.column_names(), reason);
  Erased erased;
  std::string obstacle = "other workers keep loading such rows";
  for (int round = 0; round < kMostRounds; ++round) {
    const Matches matches = find_matches(pipeline, where);
    events.finish_requests(matches.census.ledger);
    erased.unaccounted_rows = matches.unaccounted_rows;
    // Also where no row matches: a File that is not in the table now may be loaded again.
    if (round == 0 || !matches.files.empty()) events.request(matches.erasure, /*is_first=*/round == 0);
    if (matches.files.empty()) return erased;
    try {
      delete_rows(pipeline, where, matches, events, erased);
    } catch (const sql::Rejected& rejection) {
      obstacle = fmt::format("the Destination refused: {}", printable(rejection.what()));
    }
  }
  throw ConfigError(fmt::format("{} erased, but others still match: {}.", count_of(erased.count(), "row"), obstacle));
}

}  // namespace filedge::proof
