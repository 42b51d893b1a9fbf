#pragma once

#include "format/infer/infer.h"

namespace filedge::infer {

struct Guess {
  pipeline::Column column;
  Note note;
};

inline Guess typed_as(pipeline::ColumnType type, std::string reason = "") {
  return {.column = {.type = type}, .note = {.reason = std::move(reason)}};
}

inline Guess kept_as_text(Confidence confidence, std::string reason) {
  return {.note = {confidence, std::move(reason)}};
}

}  // namespace filedge::infer
