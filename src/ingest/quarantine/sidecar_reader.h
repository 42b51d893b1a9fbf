// A quarantine sidecar as a person may have edited it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/rows/memory.h"

namespace filedge::ingest {

struct OriginalFile {
  std::string file;
  std::string content_hash;
  std::string config;
  rows::Memory conventions;
  std::string relative_path;

  bool operator==(const OriginalFile&) const = default;
};

struct QuarantinedRow {
  std::string json;                  // the object in `row`, with every digit and escape as written
  std::vector<std::string> omitted;  // those that `row` still lacks
  int64_t number = 0;                // 0 if a person left it out, as they may unless fields are omitted
  int64_t line = 0;                  // set if any are
};

struct QuarantinedRows {
  std::vector<QuarantinedRow> rows;
  std::optional<OriginalFile> origin;  // set if the pipeline had secrets to omit
};

// Throws ConfigError with the line, and never quotes it.
QuarantinedRows read_sidecar(const std::string& path);

}  // namespace filedge::ingest
