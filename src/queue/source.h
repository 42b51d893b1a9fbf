// A `kafka` entry of the Sources Config.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "config/node.h"
#include "kafka/connection.h"
#include "land/sources.h"
#include "schema/registry.h"

namespace filedge::queue {

// The settings that decide a File's bytes.
struct Encoding {
  std::string format = "json";
  bool gzip = false;
  bool keep_tombstones = false;

  bool operator==(const Encoding&) const = default;
};

// Nothing for "json".
std::optional<schema::Format> registry_format(const std::string& format);

// What manifests say of the streamt source that an entry names.
struct Contract {
  std::string project;
  std::string source;
  std::string owner;                      // may be empty
  std::string subject;                    // empty without a schema
  std::optional<int64_t> schema_version;  // absent for the latest
};

struct KafkaSource : land::Source {
  std::optional<Contract> contract;
  kafka::Connection connection;
  std::string topic;
  std::string consumer_group;
  bool continuous = false;
  double retry_seconds = 60;

  int64_t batch_size = 1000;
  int64_t batch_bytes = int64_t{256} << 20;
  double batch_timeout_seconds = 30;

  Encoding encoding;
  std::optional<schema::RegistrySettings> registry;
  bool dead_letter_poison = false;
  std::string dead_letter_dir;
};

// With kLeaveOut, references to secrets are checked for form only and their fields stay empty.
enum class Secrets { kResolve, kLeaveOut };

// Throws ConfigError.
KafkaSource parse_kafka_source(const config::Node& entry, Secrets secrets);

// Throws ConfigError if another of `sources` would take a share of this entry's messages to another place.
void check_group_is_own(const config::Node& entry, const config::Node& sources);

}  // namespace filedge::queue
