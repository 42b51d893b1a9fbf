// What one commit does, whatever the Destination: which of the Files it takes, and what becomes of each.
#pragma once

#include <functional>

#include "dest/protocol/backend.h"

namespace filedge::dest {

struct Step {
  const Load* load;
  delivery::Decision decision;
  KnownFile after;  // its entry, but for the counts

  bool changes_ledger() const { return decision.kind != delivery::Kind::kAlreadyIn; }
};

// So many fit one statement of any Destination.
constexpr size_t kMostEntriesPerCommit = 1000;

// Adds what it finds to `known`.
using ReadLedger = std::function<void(const delivery::Lookup& lookup, delivery::Known& known)>;

// What the decisions about these Files start from.
delivery::Lookup lookup_for(std::span<const Load> loads, const pipeline::Pipeline& pipeline);

// With every File that the findings name.
delivery::Known look_up_fully(delivery::Lookup lookup, const pipeline::Pipeline& pipeline, const ReadLedger& read);

// Whether the decisions that rested on `before` still stand. What a pipeline remembers is judged by the RowSources.
bool decisions_stand(const delivery::Known& before, const delivery::Known& now, const pipeline::Pipeline& pipeline);

// Whether the first File has a row that the table has of that one.
using CompareRows = std::function<bool(const KnownFile& earlier)>;

// Steps for the first File, and for as many more as do not depend on one before them. A File whose rows had to be
// compared goes alone. Throws DataError.
std::vector<Step> plan_commit(std::span<const Load> loads, const pipeline::Pipeline& pipeline,
                              const delivery::Known& known, const CompareRows& compare_rows);

// Once the rows are read: the facts to write, given those that are stored.
Facts facts_to_commit(std::span<const Step> steps, const pipeline::Pipeline& pipeline, const Facts& stored);

// The entry of a File whose rows are taken out.
LedgerEntry without_rows(const LedgerEntry& entry, State state);

// The entries of the steps that change the ledger come first, in their order.
Change change_for(std::span<const Step> steps);

// Under upsert and replace, for a step that writes rows: says how, and which Files are later. It may read all entries.
void plan_overwriting(const Step& step, const pipeline::Pipeline& pipeline, const delivery::Known& known,
                      const ReadLedger& read, Change& change);

}  // namespace filedge::dest
