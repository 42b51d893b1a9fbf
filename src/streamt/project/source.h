// A topic that someone else produces, as a contract.
#pragma once

#include "streamt/project/stream.h"

namespace filedge::project {

struct SourceSchema {
  std::string subject;
  std::optional<int64_t> version;  // absent for the latest
  std::optional<Format> format;    // as declared
  bool in_registry = false;        // `registry` is set, so nothing is generated
  std::string definition;
  std::string message;  // the one type that messages have
  Location location;
};

struct Freshness {
  std::optional<int64_t> warn_after_seconds;
  std::optional<int64_t> max_lag_seconds;
};

struct Source : Stream {
  std::optional<SourceSchema> schema;
  std::optional<Freshness> freshness;
  std::vector<std::string> key;  // the columns that the messages' keys hold; empty when unsaid

  // As declared; else Avro under a `schema` block, else JSON.
  Format format() const { return schema ? schema->format.value_or(Format::kAvro) : Format::kJson; }
  std::string subject() const { return schema ? schema->subject : topic + "-value"; }
  bool is_reference() const { return schema && schema->in_registry && schema->definition.empty(); }
};

}  // namespace filedge::project
