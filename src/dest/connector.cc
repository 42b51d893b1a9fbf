#include "dest/connector.h"

#include <fmt/format.h>

#include <ranges>
#include <unordered_map>
#include <utility>

#include "base/crash_point.h"
#include "base/retry.h"
#include "dest/delivery/facts.h"
#include "dest/protocol/migrations.h"
#include "dest/protocol/mirror.h"
#include "dest/protocol/plan.h"
#include "format/rows/file_reader.h"

namespace filedge::dest {
namespace {

using delivery::Known;
using delivery::Lookup;
using Purpose = Change::Purpose;

DataError refusal_of(const sql::Rejected& rejection, int64_t row = 0) {
  return DataError(
      {.problem = fmt::format("the Destination refused {}: {}", row > 0 ? "this row" : "a row", rejection.what()),
       .remedy = "Correct the File, or the table's constraint",
       .row = row});
}

delivery::Displaced as_counted(const Census& census, const std::string& hash) {
  const LedgerEntry& entry = census.ledger.at(hash);
  const delivery::Displaced recorded = census.displaced_of(hash);
  const int64_t rows = census.rows.contains(hash) ? census.rows.at(hash) : 0;
  if (rows >= recorded.rows_left(entry)) return recorded;
  return rows == 0 ? delivery::Displaced::all_of(entry)
                   : delivery::Displaced{recorded.count + recorded.rows_left(entry) - rows, std::nullopt};
}

HeadFile head_in(const Known& known) { return {known.head_position, known.head_hash}; }

}  // namespace

template <typename Action>
auto Connector::patiently(const Action& action) {
  return with_retries(pipeline_.outage_timeout_seconds, action);
}

bool Connector::check() {
  return patiently([&] { return backend_->check(); });
}
Ledger Connector::ledger() {
  return patiently([&] { return backend_->ledger(); });
}
Census Connector::census(const Scan* scan) {
  return patiently([&] { return backend_->census(scan); });
}
Inspection Connector::inspect(const std::vector<std::string>& fact_names) {
  return patiently([&] { return backend_->inspect(fact_names); });
}
void Connector::prepare_ledger() {
  patiently([&] { backend_->prepare_ledger(); });
}
// Not tried again: a warehouse may have run some of them.
void Connector::alter(const std::vector<std::string>& statements) { backend_->alter(statements); }

TableStatus Connector::prepare() {
  TableStatus status = patiently([&] { return backend_->prepare(); });
  Migrations::parse(status.migrations).refuse_if_unfinished(pipeline_.dest_table, pipeline_.file);
  if (!pipeline_.overwrites() || status.head.hash.empty()) return status;
  // Truncate and CDC take rows out, and keep no count of them.
  const std::string name = delivery::displaced_fact(status.head.hash);
  if (!look_up({.facts = {name}}).facts.contains(name)) recount();
  return status;
}

// Takes the rows that each File has in the table as those that it should have. The head's fact comes last.
void Connector::recount() {
  const Census counted = census();
  std::vector<std::string> hashes;
  for (const auto& [hash, entry] : counted.ledger) {
    if (entry.state == State::kLoaded && hash != counted.head_hash) hashes.push_back(hash);
  }
  if (counted.ledger.contains(counted.head_hash)) hashes.push_back(counted.head_hash);
  for (size_t first = 0; first < hashes.size(); first += kMostEntriesPerCommit) {
    const auto some = hashes | std::views::drop(first) | std::views::take(kMostEntriesPerCommit);
    Lookup lookup;
    for (const std::string& hash : some) lookup.facts.push_back(delivery::displaced_fact(hash));
    change_facts({lookup, [&](const Known& known) {
                    Facts facts;
                    for (const std::string& hash : some) {
                      const std::string name = delivery::displaced_fact(hash);
                      const bool is_as_counted =
                          known.fact(name) == (counted.displaced.contains(name) ? counted.displaced.at(name) : "");
                      if (is_as_counted) facts[name] = as_counted(counted, hash).to_string(counted.ledger.at(hash));
                    }
                    return facts;
                  }});
  }
}

Known Connector::look_up(const Lookup& lookup) {
  return lookup.empty() ? Known() : patiently([&] { return backend_->look_up(lookup); });
}

std::optional<std::string> Connector::any_value(size_t column) {
  return patiently([&] { return backend_->any_value(column); });
}

bool Connector::was_emptied(const HeadFile& head) {
  const pipeline::WriteMode mode = pipeline_.write_mode;
  const auto only = pipeline_.takes_snapshots() ? std::optional(head.hash) : std::nullopt;
  return mode != pipeline::WriteMode::kCdc && patiently([&] { return backend_->has_lost_its_rows(only); });
}

Change Connector::commit(Writer& writer, const Recipe& recipe) {
  const auto read = [&] { return look_up_fully(recipe.lookup, pipeline_, std::bind_front(&Writer::read, &writer)); };
  while (true) {
    writer.start_try();
    Known known = read();
    Change change = recipe.plan(known);
    if (change.purpose != Purpose::kLedgerOnly) {
      if (change.entries.empty()) return change;
      writer.write_rows(change);
    }
    if (writer.is_behind()) {
      const Known before = std::exchange(known, read());
      if (!decisions_stand(before, known, pipeline_)) continue;
    }
    recipe.finish(known, change);
    if (change.head == head_in(known)) change.head.reset();
    if ((change.entries.empty() && change.facts.empty() && !change.head) || writer.commit(change)) return change;
  }
}

std::vector<Receipt> Connector::load(std::span<const Load> loads) {
  for (const Load& load : loads) note_surplus_inputs(load);
  const bool is_mirror = pipeline_.reading.envelope() == pipeline::Envelope::kDebezium;
  const std::unique_ptr<Mirror> mirror = is_mirror ? std::make_unique<Mirror>(pipeline_.reading) : nullptr;
  std::vector<Receipt> receipts =
      patiently([&] { return rows::until_read([&] { return load_once(loads, mirror.get()); }); });
  // A snapshot that an operator has reloaded is the way out for a table whose rows were tampered with.
  if (pipeline_.deletes_missing && loads[receipts.size() - 1].cause == delivery::Cause::kRequested &&
      loads[receipts.size() - 1].mends.empty() && receipts.back().decision.writes_rows()) {
    recount();
  }
  return receipts;
}

std::vector<Receipt> Connector::load_once(std::span<const Load> loads, Mirror* mirror) {
  std::unique_ptr<Writer> writer = backend_->writer();
  Known seen;
  std::vector<Step> steps;
  Change planned;
  std::unordered_map<std::string, delivery::Decision> meant;  // of the tries before the last, by hash
  const auto plan = [&](const Known& known) {
    for (Step& step : std::exchange(steps, {})) {
      if (step.changes_ledger()) meant[step.load->hash] = std::move(step.decision);
    }
    if (loads.size() == 1) seen = known;
    steps = plan_commit(loads, pipeline_, known,
                        [&](const KnownFile& earlier) { return writer->has_row_in_common(loads[0], earlier); });
    Change change = change_for(steps);
    if (pipeline_.overwrites() && !change.loads.empty())
      plan_overwriting(steps.back(), pipeline_, known, std::bind_front(&Writer::read, writer.get()), change);
    if (mirror && !change.loads.empty()) mirror->stand_in(change, known, *writer);
    if (loads.size() == 1) planned = change;
    return change;
  };
  const auto finish = [&](const Known& known, Change& change) {
    if (mirror) mirror->note_digests(change);
    change.facts.merge(facts_to_commit(steps, pipeline_, known.facts));
    change.head = head_after(pipeline_.write_mode, head_in(known), change.entries, change.overwriting);
  };
  const Recipe recipe{lookup_for(loads, pipeline_), plan, finish};

  try {
    const Change change = commit(*writer, recipe);
    std::vector<Receipt> receipts;
    auto written = change.entries.begin();
    for (const Step& step : steps) {
      // A try whose answer was lost may have got through.
      const bool is_own = !step.changes_ledger() && writer->has_written(step.load->hash);
      receipts.push_back({step.changes_ledger() ? written++->entry : step.after.entry,
                          is_own ? meant.at(step.load->hash) : step.decision});
    }
    return receipts;
  } catch (const sql::Rejected& rejection) {
    writer.reset();
    if (loads.size() > 1 || steps.empty()) throw refusal_of(rejection);
    // The rows that it clashed with may be this very File's, from a worker that has just finished.
    const Known now = look_up_fully(recipe.lookup, pipeline_,
                                    [&](const Lookup& lookup, Known& known) { known.add(backend_->look_up(lookup)); });
    if (!decisions_stand(seen, now, pipeline_)) return load_once(loads, mirror);
    const auto found = backend_->find_rejected_row(planned);
    throw found ? refusal_of(found->second, found->first) : refusal_of(rejection);
  }
}

// A fact that names a File without an entry means nothing, so these can go ahead of the batch's own commit.
void Connector::note_surplus_inputs(const Load& load) {
  for (size_t first = delivery::kMostInputsPerCommit; first < load.merged.size();
       first += delivery::kMostInputsPerCommit) {
    Lookup lookup;
    for (const delivery::Piece& input :
         load.merged | std::views::drop(first) | std::views::take(delivery::kMostInputsPerCommit)) {
      if (!input.name.empty()) lookup.facts.push_back(delivery::text_fact(input.sha256));
    }
    change_facts({lookup, [&](const Known& known) {
                    Facts facts;
                    for (const std::string& name : lookup.facts) {
                      if (!known.file_named_by(name)) facts[name] = load.hash;
                    }
                    return facts;
                  }});
  }
}

bool Connector::undo(const std::string& hash, int64_t generation, const FactChange& with) {
  Lookup lookup = with.lookup;
  lookup.hashes.push_back(hash);
  return patiently([&] {
    const std::unique_ptr<Writer> writer = backend_->writer();
    bool is_as_seen = false;
    const auto plan = [&](const Known& known) {
      const KnownFile* file = known.file(hash);
      is_as_seen = file && file->entry.generation == generation && file->rows_in.empty();
      Change change{Purpose::kUndo};
      if (!is_as_seen || writer->has_written(hash)) return change;
      change.entries = {*file};
      change.entries[0].entry = without_rows(file->entry, State::kUndone);
      return change;
    };
    commit(*writer, {lookup, plan, [&](const Known& known, Change& change) { change.facts = with.facts(known); }});
    return is_as_seen;
  });
}

bool Connector::erase(const Erasing& erasing) {
  Lookup lookup;
  for (const Erasing::File& file : erasing.files) lookup.hashes.push_back(file.hash);
  const Load values{{}, erasing.values};
  bool is_as_seen = false;
  const auto plan = [&](const Known& known) {
    const auto all_are = [&](LedgerEntry Erasing::File::* state) {
      return std::ranges::all_of(erasing.files, [&](const auto& file) {
        return known.file(file.hash) && known.file(file.hash)->entry == file.*state;
      });
    };
    Change change{.purpose = Purpose::kErase, .loads = {&values}, .matched_columns = erasing.columns};
    // A try whose answer was lost may have got through.
    is_as_seen = all_are(&Erasing::File::before) || all_are(&Erasing::File::after);
    if (!all_are(&Erasing::File::before)) return change;
    for (const auto& [hash, before, after] : erasing.files) {
      change.entries.emplace_back(*known.file(hash)).entry = after;
      change.matching_rows += after.erased_count - before.erased_count;
    }
    return change;
  };
  commit_to_ledger({lookup, plan, [&](const Known&, Change& change) { change.facts = erasing.facts; }});
  return is_as_seen;
}

void Connector::commit_to_ledger(const Recipe& recipe) {
  patiently([&] { commit(*backend_->writer(), recipe); });
}

void Connector::change_facts(const FactChange& wanted) {
  const auto finish = [&](const Known& known, Change& change) {
    change.facts = wanted.facts(known);
    std::erase_if(change.facts, [&](const auto& fact) { return known.fact(fact.first) == fact.second; });
  };
  commit_to_ledger({wanted.lookup, [](const Known&) { return Change{Purpose::kLedgerOnly}; }, finish});
}

void Connector::add_facts(const Facts& facts) {
  const auto names = std::views::keys(facts);
  change_facts({{.facts = {names.begin(), names.end()}}, [&](const Known& known) {
                  Facts missing = facts;
                  std::erase_if(missing, [&](const auto& fact) { return known.facts.contains(fact.first); });
                  return missing;
                }});
}

void Connector::adopt(const Ledger& entries) {
  std::vector<std::string> hashes;
  for (const auto& [hash, entry] : entries) {
    hashes.push_back(hash);
    if (hashes.size() == kMostEntriesPerCommit) adopt_some(entries, std::exchange(hashes, {}));
  }
  if (!hashes.empty()) adopt_some(entries, hashes);
  crash_point("dest.adopted");
}

void Connector::adopt_some(const Ledger& entries, const std::vector<std::string>& hashes) {
  const auto finish = [&](const Known& known, Change& change) {
    change.head = head_in(known);
    for (const std::string& hash : hashes) {
      const LedgerEntry& given = entries.at(hash);
      if (given.position >= change.head->position) change.head = {given.position, hash};
      const KnownFile* file = known.file(hash);
      if (file && file->entry.position != 0) continue;
      change.entries.push_back(file ? *file : KnownFile{hash, {.row_count = given.row_count}});
      change.entries.back().entry.position = given.position;
    }
  };
  commit_to_ledger({{.hashes = hashes}, [](const Known&) { return Change{Purpose::kLedgerOnly}; }, finish});
}

}  // namespace filedge::dest
