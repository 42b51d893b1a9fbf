// Works out, from a File's own rows, how a pipeline should read it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"
#include "store/input.h"

namespace filedge::infer {

enum class Confidence {
  kHigh,
  kLow,        // there was little to go by, or some values did not fit
  kAmbiguous,  // the values have two readings, so they are kept as text until the user chooses
};

struct Note {
  Confidence confidence = Confidence::kHigh;
  std::string reason;
};

struct Inference {
  pipeline::Reading reading;
  std::vector<Note> notes;  // one for each column of `reading`
  std::vector<std::string> warnings;
  int64_t rows = 0;
  bool saw_all_rows = false;
  // Why `run` would refuse the rows that were seen, however the columns are declared.
  std::optional<DataFault> fault;
};

// What the user has said, where a Reading has no place for it.
struct Hints {
  std::optional<int64_t> sample_rows;  // else the whole File is read
  std::optional<bool> has_header;
  std::optional<bool> unnamed_is_first;  // which column a header that is one field short leaves without a name
  pipeline::Percent percent = pipeline::Percent::kRefuse;
  bool binary_as_base64 = false;
};

// `given` has the format and any settings that are known. Only for fixed width it has columns, without types.
// The result is tried on the same rows, with the reader that `run` uses. Throws DataError. Remedies name flags.
Inference infer_reading(const pipeline::Reading& given, const store::Input& input, const Hints& hints);

}  // namespace filedge::infer
