// What needs attention. `status --check`, the site and the metrics all show this one list.
#pragma once

#include <span>

#include "ingest/audit/proofs.h"
#include "ingest/audit/queries.h"

namespace filedge::audit {

struct ConcernKind {
  const char* name;  // scripts and alerts match on these
  bool is_fault;     // it fails the check; the others only warn
};

// Most urgent first.
std::span<const ConcernKind> concern_kinds();

struct Concern {
  ConcernKind kind;
  std::string pipeline;
  int64_t count = 1;
  std::string title;
  std::string advice;
  std::string message;                 // the error of a run or a proof
  std::vector<ProofFinding> findings;  // the first few
};

struct AttentionOptions {
  int64_t stuck_after_minutes = kStuckAfterMinutes;
  std::string command_flags;  // that end a suggested command
};

struct Attention {
  std::vector<Concern> concerns;  // by kind, then by pipeline
  std::vector<PartitionCoverage> partitions;
};

// Reads every manifest that has offsets.
Attention what_needs_attention(Database& database, const PipelineFilter& pipeline,
                               const AttentionOptions& options = {});

}  // namespace filedge::audit
