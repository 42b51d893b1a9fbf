// What one commit does, whatever the Destination: which of the Files it takes, and what becomes of each.
#pragma once

#include <functional>

#include "dest/connector.h"

namespace filedge::dest {

struct Step {
  const Load* load;
  delivery::Decision decision;
  KnownFile after;  // its entry, to which the Connector adds the counts

  bool changes_ledger() const { return decision.kind != delivery::Kind::kAlreadyIn; }
  // The entry of the File whose place it takes.
  KnownFile replaced() const;
};

// Adds what it finds to `known`.
using ReadLedger = std::function<void(const delivery::Lookup& lookup, delivery::Known& known)>;

// All that the decisions about these Files can rest on.
delivery::Known look_up_for(std::span<const Load> loads, const pipeline::Pipeline& pipeline, const ReadLedger& read);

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

std::vector<Receipt> receipts_of(std::span<const Step> steps);

// Whether the entry is as an undo saw it.
bool can_undo(const KnownFile* file, int64_t generation);

delivery::Lookup lookup_of(const Facts& facts);
Facts facts_not_among(Facts facts, const Facts& stored);

}  // namespace filedge::dest
