// What a source's topic holds, as far as landing it depends on that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"
#include "streamt/deploy/services.h"
#include "streamt/project/diagnostics.h"
#include "streamt/project/source.h"

namespace filedge::deploy {

struct TopicShape {
  using Fields = std::vector<project::Column>;

  pipeline::Envelope envelope = pipeline::Envelope::kNone;
  // As project::decoded_columns_of gives them; under Debezium's envelope, those of the row. Nothing without a schema.
  std::optional<Fields> fields;
  bool are_guessed = false;  // from the values of Debezium's JSON, which then has its decimals and times in code
  Fields as_written;         // of the whole message, with what is nested
  std::string message;       // if a Protobuf file has several

  // Under an envelope.
  std::string key_format;         // empty for keys that are only text
  std::vector<std::string> keys;  // as a pipeline's sources
  Fields key_fields;              // those of them that are not among the fields
};

struct ShapeRequest {
  std::optional<pipeline::Envelope> envelope;  // if the user has said
  bool asks_servers = true;
};

// Reads the registry, the topic's settings and a few of its messages. Throws project::Refusal.
TopicShape find_shape(const project::Source& source, Services& services, const ShapeRequest& request,
                      project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
