// The questions behind the audit site: totals over time, and searching the Files. None writes.
#pragma once

#include <map>
#include <span>

#include "ingest/audit/queries.h"

namespace filedge::audit {

// A File's state as an operator thinks of it. Each File has exactly one.
enum class Standing {
  kFailed,  // for good
  kStuck,
  kRetrying,
  kGone,
  kSettled,  // it failed, and was mended or dismissed
  kWaiting,
  kLoading,
  kUndone,
  kSuperseded,
  kReplaced,
  kDuplicate,    // after unpacking
  kQuarantined,  // loaded, but for some rows
  kLoaded,
};

const char* to_string(Standing standing);
std::optional<Standing> parse_standing(std::string_view word);

// The Files of one pipeline and standing that last changed within one hour.
struct Tally {
  std::string pipeline;
  Standing standing = Standing::kLoaded;
  std::string latest;  // the last of those changes
  int64_t files = 0;
  int64_t rows = 0;
  int64_t quarantined_rows = 0;
  int64_t bytes = 0;
};

struct Listed {
  Details details;
  Standing standing = Standing::kLoaded;
};

struct Search {
  std::string text;  // the start of a hash, or a part of a path, a duplicate's path, a source or a failure's message
  std::optional<Standing> standing;
  int64_t skip = 0;
  int64_t limit = 50;
};

struct Matches {
  int64_t total = 0;
  std::vector<Listed> files;  // newest first
};

// Judges who is stuck when it is made, so keep one only briefly.
class Browser {
 public:
  Browser(Database& database, PipelineFilter pipeline);

  std::vector<Tally> tallies() const;
  // How often known contents have come again, by pipeline.
  std::map<std::string, int64_t> duplicates() const;
  // It rises whenever a history grows.
  int64_t last_event() const;
  Matches search(const Search& search) const;
  // Every File, newest first. No lock is held between batches.
  void for_each_batch(size_t size, const std::function<void(std::vector<Listed>)>& action) const;
  // By its hash, or by a start that no other has.
  std::optional<Listed> find(const std::string& hash) const;

 private:
  std::vector<Listed> fetch(std::span<const sql::Row> ids) const;

  Database& database_;
  PipelineFilter pipeline_;
  std::string standing_;  // an expression for the Standing's number
};

}  // namespace filedge::audit
