// Closing dead letters: each lands after all, or is dismissed, once.
//
// What closes some of a file's letters is first written beside it, as a numbered record that is created only if it is
// absent. The record holds the very lines, so any later run can land the same bytes, and none can land others.
#pragma once

#include <optional>
#include <string>

#include "source/queue/source.h"

namespace filedge::queue {

struct ClosedLetters {
  int64_t landed = 0;
  int64_t dismissed = 0;
  int64_t open = 0;
};

// Without a `dismissal`, lands those that have been given a `value`, or can now be decoded. With one, closes all that
// are open for that reason. Needs no broker. Throws Unavailable and ConfigError.
ClosedLetters close_dead_letters(const QueueSource& source, const std::optional<std::string>& dismissal,
                                 const std::string& run_id);

}  // namespace filedge::queue
