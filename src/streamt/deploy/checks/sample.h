// Some messages of a stream, decoded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "streamt/deploy/checks/checks.h"

namespace filedge::deploy {

struct Row {
  Place place;
  int64_t timestamp_ms = 0;
  Json value;              // an object
  std::string schema_key;  // the id or GUID of the writer's schema, as on the wire; empty for JSON
  std::string type;        // as in schema::WrittenAs
  std::optional<std::string> key;
};

struct Sample {
  std::vector<Row> rows;  // by partition and offset, without tombstones
  std::vector<Violation> undecodable;

  int64_t size() const { return std::ssize(rows) + std::ssize(undecodable); }
};

struct SampleRequest {
  std::string topic;
  std::string subject;  // of its schemas, for a format that needs the registry
  project::Format format = project::Format::kJson;
  bool may_be_framed = false;  // JSON may come with a schema registry's prefix
  int64_t size = 100;
  bool newest = false;
  std::string message;  // these two as `type` and `reader_id` in schema::DecoderOptions
  std::optional<int32_t> reader_id;
};

// Spread evenly over the partitions. Nothing if there is no such topic.
std::optional<Sample> take_sample(Services& services, const SampleRequest& request);

}  // namespace filedge::deploy
