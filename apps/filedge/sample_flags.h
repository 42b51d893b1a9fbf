// The flags by which init and inspect are told what a sample cannot show.
#pragma once

#include "dest/kinds.h"
#include "format/infer/infer.h"
#include "read_flags.h"

namespace filedge::app {

struct SampleFlags {
  ReadFlags read;
  std::string connector = "sqlite";
  std::optional<std::string> delimiter;
  std::optional<std::string> quote;
  std::optional<std::string> escape;
  std::optional<bool> header;
  std::optional<std::string> unnamed;
  std::optional<int64_t> skip_rows;
  std::optional<int64_t> skip_footer;
  std::optional<std::string> trailer;
  std::optional<std::string> fields;
  std::optional<std::string> unit;
  std::optional<int64_t> record_length;
  std::optional<std::string> percent;
  std::optional<std::string> binary;

  // The command's own options, then these, which point into this object.
  std::vector<cli::Option> options_after(std::vector<cli::Option> own);

  const dest::Kind& destination() const;
  // Throws UsageError, and what infer_reading throws.
  infer::Inference infer(const store::Input& sample, std::optional<int64_t> sample_rows) const;
};

}  // namespace filedge::app
