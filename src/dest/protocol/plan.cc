#include "dest/protocol/plan.h"

#include <algorithm>
#include <unordered_set>

#include "dest/delivery/facts.h"

namespace filedge::dest {
namespace {

using delivery::Decision;
using delivery::Known;
using delivery::Lookup;
using delivery::Question;

// So many fit one statement of any Destination.
constexpr size_t kMostFactsPerCommit = 1000;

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

}  // namespace

KnownFile Step::replaced() const {
  KnownFile file = *decision.other;
  file.entry.state = State::kReplaced;
  file.entry.row_count = file.entry.quarantined_count = 0;
  file.rows_in = load->hash;
  return file;
}

Known look_up_for(std::span<const Load> loads, const pipeline::Pipeline& pipeline, const ReadLedger& read) {
  Lookup lookup{.facts = {delivery::kProtectionFact, delivery::memory_fact(pipeline.name)}};
  for (const Load& load : loads) add_lookups(load, pipeline, lookup);
  Known known;
  std::set<std::string> sought;
  while (!lookup.empty()) {
    read(lookup, known);
    std::set<std::string> named = hashes_named_in(known);
    if (pipeline.write_mode == pipeline::WriteMode::kTruncate && !known.head_hash.empty())
      named.insert(known.head_hash);
    lookup = {};
    for (const std::string& hash : named) {
      if (!known.file(hash) && sought.insert(hash).second) lookup.hashes.push_back(hash);
    }
  }
  return known;
}

bool decisions_stand(const Known& before, const Known& now, const pipeline::Pipeline& pipeline) {
  const auto about_files = [&](Facts facts) {
    facts.erase(delivery::kProtectionFact);
    facts.erase(delivery::memory_fact(pipeline.name));
    return facts;
  };
  return before.files == now.files && about_files(before.facts) == about_files(now.facts);
}

std::vector<Step> plan_commit(std::span<const Load> loads, const pipeline::Pipeline& pipeline, const Known& known,
                              const CompareRows& compare_rows) {
  std::vector<Step> steps;
  steps.reserve(loads.size());
  std::unordered_set<std::string> changed;  // the hashes and facts that the steps so far write
  const auto is_changed = [&](const std::string& name) { return changed.contains(name); };
  size_t fact_count = 0;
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
    for (const auto& [name, value] : facts_after(load, *decision, pipeline)) changed.insert(name), ++fact_count;
    KnownFile after = entry_after(load, *decision);
    steps.push_back({&load, std::move(*decision), std::move(after)});
    if (has_compared || fact_count >= kMostFactsPerCommit) break;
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

std::vector<Receipt> receipts_of(std::span<const Step> steps) {
  std::vector<Receipt> receipts;
  receipts.reserve(steps.size());
  for (const Step& step : steps) receipts.push_back({step.after.entry, step.decision});
  return receipts;
}

bool can_undo(const KnownFile* file, int64_t generation) {
  return file && file->entry.generation == generation && file->rows_in.empty();
}

Lookup lookup_of(const Facts& facts) {
  Lookup lookup;
  for (const auto& [name, value] : facts) lookup.facts.push_back(name);
  return lookup;
}

Facts facts_not_among(Facts facts, const Facts& stored) {
  std::erase_if(facts, [&](const auto& fact) { return stored.contains(fact.first); });
  return facts;
}

}  // namespace filedge::dest
