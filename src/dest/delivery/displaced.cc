#include "dest/delivery/displaced.h"

#include <fmt/format.h>

#include "base/text.h"

namespace filedge::delivery {

std::string displaced_fact(std::string_view hash) { return std::string(kDisplacedPrefix).append(hash); }

// GENERATION COUNT DIGEST
Displaced Displaced::of(const std::string& hash, const LedgerEntry& entry, const Facts& facts) {
  const auto fact = facts.find(displaced_fact(hash));
  if (fact == facts.end() || entry.state != State::kLoaded) return {};
  const std::vector<std::string> words = split(fact->second, ' ');
  if (words.size() != 3 || number_from(words[0]) != entry.generation) return {};
  return {number_from(words[1]).value_or(0), number_from<uint64_t>(words[2])};
}

Displaced Displaced::all_of(const LedgerEntry& entry) {
  return {entry.row_count - entry.erased_count, RowDigest::parse(entry.row_digest).value_or(RowDigest()).sum};
}

std::string Displaced::to_string(const LedgerEntry& entry) const {
  return fmt::format("{} {} {}", entry.generation, count, digest ? std::to_string(*digest) : "unknown");
}

}  // namespace filedge::delivery
