// The record of each `verify`.
#pragma once

#include "ingest/audit/coverage.h"

namespace filedge::audit {

// How far a proof looked. Each takes in those before it.
enum class Depth { kCounts, kDigests, kFiles };

const char* to_string(Depth depth);

struct ProofFinding {
  std::string kind;
  std::string filename;
  std::string hash;
  std::string problem;
};

struct Proof {
  std::string time;  // these two are filled in when it is recorded
  std::string actor;
  Depth depth = Depth::kCounts;
  std::optional<std::string> error;  // why it could not tell
  int64_t finding_count = 0;
  std::vector<ProofFinding> findings;  // the first few
  // How far a later proof must look to show that the findings are gone. Nothing if the Audit DB shows that by itself.
  std::optional<Depth> depth_to_clear;
  int64_t proved_files = 0;
  int64_t counted_files = 0;
  std::string seal;
  std::vector<AllowedGap> allowed_gaps;

  // "ok", "findings" or "error".
  const char* outcome() const { return error ? "error" : finding_count > 0 ? "findings" : "ok"; }
};

// Creates and migrates nothing. Returns why it could not be recorded, if it could not.
std::optional<std::string> record_proof(const std::string& url, const std::string& pipeline, const Proof& proof);

std::optional<Proof> latest_proof(Database& database, const std::string& pipeline);
// The latest that came to an end.
std::optional<Proof> latest_verdict(Database& database, const std::string& pipeline);
// The latest with findings that no later one has looked far enough to clear.
std::optional<Proof> standing_findings(Database& database, const std::string& pipeline);

}  // namespace filedge::audit
