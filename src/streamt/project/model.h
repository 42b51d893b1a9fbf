// A query that Flink keeps running into a topic of ours.
#pragma once

#include <map>

#include "streamt/project/stream.h"

namespace filedge::project {

struct Input {
  std::string name;
  bool is_source = false;
  Location location;
};

struct Mask {
  enum class Method { kHash, kRedact, kPartial, kTokenize, kNull };

  std::string column;
  Method method = Method::kHash;
  Location location;
};

struct TopicSettings {
  // Absent: 1 for a new topic, and whatever an existing one has.
  std::optional<int64_t> partitions;
  std::optional<int64_t> replication_factor;
  std::map<std::string, std::string> config;
};

// `columns` holds what work_out_columns() found, and stays empty when that fails.
struct Model : Stream {
  std::string sql;  // empty for the kinds of model that we know but do not deploy
  Location sql_location;
  std::vector<Input> inputs;  // each once

  std::vector<Column> declared_columns;
  std::vector<Column> contract;
  bool contract_enforced = true;
  std::vector<Mask> masks;
  std::string key;
  std::vector<std::string> primary_key;
  TopicSettings topic_settings;
  std::string flink_cluster;
  std::map<std::string, std::string> flink_settings;  // under Flink's own names

  // Worked out along with the columns.
  std::optional<sql::Query> query;      // absent when the SQL could not be followed
  std::vector<std::string> upsert_key;  // not empty when later rows replace earlier ones

  bool is_deployed() const { return !sql.empty(); }
  // The line that holds this byte of `sql`.
  Location location_in_sql(size_t offset) const;
};

}  // namespace filedge::project
