// Which of a File's values must not be shown.
#pragma once

#include <algorithm>

#include "ingest/pipeline/reading.h"

namespace filedge::format {

// Then no message quotes the File at all: in a damaged row or header, a protected value can stand anywhere.
inline bool has_secrets(const pipeline::Reading& reading) {
  return reading.may_hold_sensitive_fields || (reading.pgp && !reading.pgp->keys.empty()) ||
         std::ranges::any_of(reading.columns, &pipeline::Column::is_protected);
}

// Whether one column reads what the other does: by the same name or position, or by a path inside or around its own.
bool overlap(const pipeline::Column& left, const pipeline::Column& right, const Format* format);

}  // namespace filedge::format
