#include "dest/protocol/plan.h"

#include <algorithm>
#include <unordered_set>

#include "dest/delivery/facts.h"
#include "dest/kinds.h"
#include "dest/protocol/mirror.h"

namespace filedge::dest {
namespace {

using delivery::Decision;
using delivery::Known;
using delivery::Lookup;
using delivery::Question;

constexpr size_t kMostFactBytesPerCommit = 200'000;

// Nothing if the File must be the first of its commit.
std::optional<Decision> decide(const Load& load, const pipeline::Pipeline& pipeline, const Known& known,
                               const CompareRows* compare_rows, bool& has_compared) {
  for (delivery::Answers answers;;) {
    auto outcome = delivery::decide(load, pipeline, known, answers);
    if (auto* decision = std::get_if<Decision>(&outcome)) return std::move(*decision);
    const auto* question = std::get_if<Question>(&outcome);
    const bool is_about_rows = question && question->about == Question::About::kRowsInCommon;
    if (!compare_rows && (!question || is_about_rows)) return std::nullopt;
    if (!question) throw DataError(std::get<DataFault>(std::move(outcome)));
    has_compared |= is_about_rows;
    answers[{question->about, question->hash}] =
        is_about_rows ? (*compare_rows)(*known.file(question->hash)) : load.rows->answer(*question);
  }
}

// Rows that were erased from a File stay out of its reloads, and of the Files that come in its stead.
void pass_on_erasures(Step& step, const Known& known) {
  std::vector<const KnownFile*> forerunners = {known.file(step.load->hash)};
  if (step.decision.replaces()) forerunners.push_back(&*step.decision.other);
  for (const delivery::Earlier& earlier : step.load->follows) {
    const KnownFile* file = known.file(earlier.hash);
    if (!file || file->entry.erasures.empty()) continue;
    const delivery::Text& text = file->origin.text;
    const bool may_have_grown = text.size > 0 && text.size < step.load->origin.text.size;
    if (file->entry.state == State::kUndone ||
        (may_have_grown && step.load->rows->answer({Question::About::kStart, file->hash, {text}})))
      forerunners.push_back(file);
  }
  for (const KnownFile* file : forerunners) {
    for (const std::string& id : file ? file->entry.erasure_ids() : std::vector<std::string>()) {
      step.after.entry.add_erasure(id);
      if (step.decision.writes_rows()) step.load->rows->keep_out(known.fact(delivery::erasure_fact(id)));
    }
  }
}

}  // namespace

Lookup lookup_for(std::span<const Load> loads, const pipeline::Pipeline& pipeline) {
  Lookup lookup{.facts = {delivery::kProtectionFact, delivery::kMigrationsFact, delivery::memory_fact(pipeline.name)}};
  if (pipeline.reading.envelope() == pipeline::Envelope::kDebezium) lookup.facts.emplace_back(kMirrorFact);
  for (const Load& load : loads) add_lookups(load, pipeline, lookup);
  return lookup;
}

Known look_up_fully(Lookup lookup, const pipeline::Pipeline& pipeline, const ReadLedger& read) {
  Known known;
  std::set<std::string> sought;
  do {
    read(lookup, known);
    std::set<std::string> named = hashes_named_in(known);
    lookup = {};
    std::vector<std::string> facts = facts_named_in(known);
    if (pipeline.goes_by_age() && !known.head_hash.empty()) {
      named.insert(known.head_hash);
      facts.push_back(delivery::latest_copy_fact(known.head_hash));
    }
    for (const auto& [hash, file] : known.files) {
      if (!pipeline.overwrites() || hash == known.head_hash) continue;
      facts.insert(facts.end(), {delivery::displaced_fact(hash), delivery::latest_copy_fact(hash)});
    }
    for (std::string& name : facts) {
      if (sought.insert(name).second) lookup.facts.push_back(std::move(name));
    }
    for (const std::string& hash : named) {
      if (!known.file(hash) && sought.insert(hash).second) lookup.hashes.push_back(hash);
    }
  } while (!lookup.empty());
  return known;
}

bool decisions_stand(const Known& before, const Known& now, const pipeline::Pipeline& pipeline) {
  const auto about_files = [&](Facts facts) {
    facts.erase(delivery::kProtectionFact);
    facts.erase(delivery::memory_fact(pipeline.name));
    return facts;
  };
  const bool has_same_head = !pipeline.goes_by_age() || before.head_hash == now.head_hash;
  return has_same_head && before.files == now.files && about_files(before.facts) == about_files(now.facts);
}

std::vector<Step> plan_commit(std::span<const Load> loads, const pipeline::Pipeline& pipeline, const Known& known,
                              const CompareRows& compare_rows) {
  std::vector<Step> steps;
  steps.reserve(loads.size());
  std::unordered_set<std::string> changed;  // the hashes and facts that the steps so far write
  const auto is_changed = [&](const std::string& name) { return changed.contains(name); };
  size_t fact_bytes = 0;
  bool has_compared = false;
  for (const Load& load : loads) {
    Lookup needs;
    add_lookups(load, pipeline, needs);
    if (std::ranges::any_of(needs.hashes, is_changed) || std::ranges::any_of(needs.facts, is_changed)) break;
    std::optional<Decision> decision =
        decide(load, pipeline, known, steps.empty() ? &compare_rows : nullptr, has_compared);
    if (!decision || (decision->other && is_changed(decision->other->hash))) break;
    if (decision->kind == delivery::Kind::kAlreadyIn) {
      steps.push_back({&load, *decision, *known.file(load.hash)});
      continue;
    }
    if (decision->replaces()) {
      load.rows->check_can_replace(*decision->other);
      changed.insert(decision->other->hash);
    }
    changed.insert(load.hash);
    for (const auto& [name, value] : facts_after(load, *decision, pipeline)) {
      changed.insert(name);
      fact_bytes += name.size() + value.size();
    }
    KnownFile after = entry_after(load, *decision);
    steps.push_back({&load, std::move(*decision), std::move(after)});
    pass_on_erasures(steps.back(), known);
    // Its age is judged against the Files before it.
    const bool goes_alone = has_compared || pipeline.goes_by_age();
    const size_t scale = pipeline.connector.kind->group_scale;
    if (goes_alone || fact_bytes >= scale * kMostFactBytesPerCommit ||
        changed.size() >= scale * 2 * kMostEntriesPerCommit)
      break;
  }
  return steps;
}

Facts facts_to_commit(std::span<const Step> steps, const pipeline::Pipeline& pipeline, const Facts& stored) {
  Facts facts;
  Facts so_far = stored;
  for (const Step& step : steps) {
    if (!step.changes_ledger()) continue;
    facts.merge(facts_after(*step.load, step.decision, pipeline));
    if (!step.decision.writes_rows()) continue;
    for (const auto& [name, value] : step.load->rows->facts_to_commit(so_far)) facts[name] = so_far[name] = value;
  }
  return facts;
}

LedgerEntry without_rows(const LedgerEntry& entry, State state) {
  return {.generation = entry.generation, .position = entry.position, .state = state, .erasures = entry.erasures};
}

Change change_for(std::span<const Step> steps) {
  Change change{Change::Purpose::kLoad};
  for (const Step& step : steps) {
    if (step.changes_ledger()) change.entries.push_back(step.after);
    if (step.decision.writes_rows()) change.loads.push_back(step.load);
  }
  for (const Step& step : steps) {
    if (!step.decision.replaces()) continue;
    KnownFile& replaced = change.entries.emplace_back(*step.decision.other);
    replaced.entry = without_rows(replaced.entry, State::kReplaced);
    replaced.rows_in = step.load->hash;
  }
  return change;
}

void plan_overwriting(const Step& step, const pipeline::Pipeline& pipeline, const Known& known, const ReadLedger& read,
                      Change& change) {
  const Load& load = *step.load;
  const KnownFile& file = step.after;
  Overwriting& how = change.overwriting.emplace();
  if (pipeline.takes_snapshots()) {
    how.is_latest = how.deletes_missing = load.mends.empty();
    how.rewrites_all = how.deletes_missing && load.cause == delivery::Cause::kRequested;
    return;
  }
  Known all;
  const std::optional<int64_t> oldest = step.decision.may_be_as_old_as;
  if (oldest || may_be_late(file, known)) read({.has_all_files = true}, all);
  how.later = later_than(file, file.entry.position, all);
  how.is_latest = how.later.empty() && load.mends.empty();
  if (oldest) change.perhaps_later = later_than(file, *oldest, all);
  if (change.perhaps_later == how.later) change.perhaps_later.clear();
  change.facts = series_after(file, known, all);
}

}  // namespace filedge::dest
