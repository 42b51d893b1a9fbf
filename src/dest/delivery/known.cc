#include "dest/delivery/known.h"

#include "dest/delivery/displaced.h"
#include "dest/delivery/facts.h"

namespace filedge::delivery {
namespace {

std::string first_word(const std::string& text) { return text.substr(0, text.find_first_of(",; ")); }

}  // namespace

void Known::add(Known more) {
  files.merge(more.files);
  facts.merge(more.facts);
  head_position = more.head_position;
  head_hash = std::move(more.head_hash);
  last_commit = more.last_commit;
}

const KnownFile* Known::file(const std::string& hash) const {
  const auto found = files.find(hash);
  return found == files.end() ? nullptr : &found->second;
}

const std::string& Known::fact(const std::string& name) const {
  static const std::string none;
  const auto found = facts.find(name);
  return found == facts.end() ? none : found->second;
}

const KnownFile* Known::file_named_by(const std::string& fact_name) const { return file(first_word(fact(fact_name))); }

bool Known::is_current(const KnownFile& file) const {
  return file.hash == head_hash ||
         (file.entry.state == State::kLoaded && Displaced::of(file.hash, file.entry, facts).count == 0);
}

const KnownFile* Known::standing_for(const KnownFile* start) const {
  // Bounded, in case someone has edited the ledger into a circle.
  for (size_t step = 0; start && step < files.size() && file(start->rows_in); ++step) start = file(start->rows_in);
  return start;
}

void add_lookups(const Delivery& file, const pipeline::Pipeline& pipeline, Lookup& lookup) {
  const auto add_text = [&](const std::string& sha256) {
    if (sha256 != file.hash) lookup.hashes.push_back(sha256);
    lookup.facts.push_back(text_fact(sha256));
    if (!file.partition.empty()) lookup.facts.push_back(text_fact(sha256, file.partition));
  };
  lookup.hashes.push_back(file.hash);
  for (const Earlier& earlier : file.follows) lookup.hashes.push_back(earlier.hash);
  if (!file.later_hash.empty()) lookup.hashes.push_back(file.later_hash);
  add_text(file.origin.text.sha256);
  if (!file.mends.empty()) lookup.hashes.push_back(file.mends);
  if (const std::string name = pipeline.goes_by_age() ? series_fact(file.origin.path) : ""; !name.empty())
    lookup.facts.push_back(name);
  if (pipeline.write_mode != pipeline::WriteMode::kAppend) return;
  lookup.facts.push_back(path_fact(pipeline.name, file.origin.path));
  lookup.facts.push_back(follower_fact(file.hash));
  for (const Piece& member : file.members) add_text(member.sha256);
  for (const Piece& input : file.merged) {
    add_text(input.sha256);
    if (!input.name.empty()) lookup.facts.push_back(path_fact(pipeline.name, input.name));
  }
}

std::vector<std::string> facts_named_in(const Known& known) {
  std::vector<std::string> names;
  for (const auto& [name, value] : known.facts) {
    for (int64_t page = name.starts_with("path/") ? parse_path_past(value).pages : 0; page > 0; --page)
      names.push_back(page_fact(name, page - 1));
  }
  for (const auto& [hash, file] : known.files) {
    for (const std::string& id : file.entry.erasure_ids()) names.push_back(erasure_fact(id));
  }
  return names;
}

std::set<std::string> hashes_named_in(const Known& known) {
  std::set<std::string> hashes;
  for (const auto& [hash, file] : known.files) hashes.insert(file.rows_in);
  for (const auto& [name, value] : known.facts) {
    if (name.starts_with("text/") || name.starts_with("follower/") || name.starts_with("teacher/"))
      hashes.insert(value);
    if (!name.starts_with("path/") && !name.starts_with("page/")) continue;
    const PathPast past = parse_path_past(value + " ");
    hashes.insert(past.hashes.begin(), past.hashes.end());
    hashes.insert(past.copy_of);
  }
  hashes.erase("");
  return hashes;
}

}  // namespace filedge::delivery
