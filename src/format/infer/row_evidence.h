// Whether a row holds the names of the columns below it, or values like theirs.
#pragma once

#include <span>

#include "format/infer/first_rows.h"

namespace filedge::infer {

enum class Verdict {
  kNames,     // it has words where the rows below have numbers or dates, or the like
  kAllWords,  // so are the rows below, and nothing speaks against names
  kValues,
  kUnsure,
};

// Such as id or name.
bool has_usual_name(const HeadRow& row);

// Of the first of `rows`.
Verdict judge_row(std::span<const HeadRow> rows);

}  // namespace filedge::infer
