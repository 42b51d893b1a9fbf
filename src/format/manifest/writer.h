// Writing the sidecar of a File that one of our own programs made.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace filedge::manifest {

struct Description {
  std::string source_type;
  std::string source_name;
  std::string producer;
  std::string run_id;
  std::string input_name;
  int64_t started_at = 0;  // microseconds
  int64_t finished_at = 0;
  std::optional<int64_t> record_count;  // nothing for a File that was only copied
  Json input_facets;                    // "_sourceRange", and any that the type of source adds
  std::string file_name;
  std::string content_hash;
  std::string dead_letter_hash;  // empty without dead letters
  Json inputs;                   // of a File merged from others, in place of `input_name` and `input_facets`
};

std::string write(const Description& description);

// A File that goes into a larger one.
struct MergedFile {
  std::string name;
  std::string content_hash;
  int64_t record_count = 0;
  std::string sidecar;    // valid, or empty if it has none
  std::string text_hash;  // after unpacking; empty unless it is packed
  uint64_t text_bytes = 0;
  int64_t skipped_records = 0;  // at its start, which it had before it grew; they are not in `record_count`
};

// What stands for it among the larger File's inputs: its own inputs with their facets, or else itself. Each has a
// `_filedgeInput` facet, and one that is already there stays, with this File's hash added to its `within`.
Json inputs_for(const MergedFile& file);

// The same sidecar, for a File that lands under another name.
std::string with_file_name(std::string_view sidecar, const std::string& file_name);

// What `write` recorded. All empty for a damaged sidecar, or another producer's.
struct Recorded {
  std::string content_hash;
  std::string dead_letter_hash;
  int64_t record_count = 0;
  Json input_facets = Json::object();
};

Recorded recorded_in(std::string_view sidecar);

}  // namespace filedge::manifest
