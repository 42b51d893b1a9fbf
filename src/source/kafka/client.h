// One librdkafka instance: what consumers, readers and administration have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/kafka/connection.h"
#include "source/kafka/handles.h"

namespace filedge::kafka {

struct TopicInfo {
  std::string id;  // changes when the topic is made again; empty before Kafka 2.8
  int32_t partitions = 0;
};

// Partition to offset.
using Offsets = std::map<int32_t, int64_t>;

// Requests throw Unavailable, with the reason that the last connection failed.
class Client {
 public:
  static constexpr int kTimeoutMs = 10'000;

  using RebalanceHandler = std::function<void(rd_kafka_resp_err_t, const rd_kafka_topic_partition_list_t&)>;

  struct Options {
    rd_kafka_type_t type = RD_KAFKA_CONSUMER;
    Properties defaults;  // the connection's own properties outrank these
    Properties pinned;    // and these outrank everything
    // For a member of a group. Runs inside a poll, and must not throw.
    RebalanceHandler on_rebalance;
  };

  // Does not wait for a broker. Throws ConfigError for a refused setting.
  Client(const Connection& connection, Options options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  // Leaves the group, if the broker answers within a few seconds.
  ~Client();

  rd_kafka_t* get() const { return handle_; }

  // Nothing if there is no such topic. Never creates it.
  std::optional<TopicInfo> describe_topic(const std::string& topic);

  // The oldest offsets kept.
  Offsets start_offsets(const std::string& topic, const std::vector<int32_t>& partitions);
  // One past the newest that can be read: an open transaction holds this back.
  Offsets end_offsets(const std::string& topic, const std::vector<int32_t>& partitions);

  // Of the first messages from this time on. A partition that has none is left out.
  Offsets offsets_from(const std::string& topic, const std::vector<int32_t>& partitions, int64_t timestamp_ms);

  // Has `start` send one request, and returns its successful result. Also throws Stopped. After a time-out the request
  // may still take effect.
  Event request(std::string_view action, const std::function<void(rd_kafka_queue_t*)>& start);
  // The same, for the admin API.
  Event administer(std::string_view action, rd_kafka_admin_op_t operation,
                   const std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>& start);

  // From now on requests run to their end instead of throwing Stopped.
  void ignore_stop_requests() { heeds_stop_ = false; }

  // From now on a request fails as soon as nobody is found at the address of the only broker.
  void be_impatient() { is_impatient_ = true; }

  // Throws Unavailable for an error: "cannot ACTION on the Kafka brokers …".
  void check(rd_kafka_resp_err_t error, std::string_view action) const;

 private:
  class Listener;
  Offsets offsets_at(const std::string& topic, const std::vector<int32_t>& partitions, int64_t position);

  std::string brokers_;
  bool heeds_stop_ = true;
  bool is_impatient_ = false;
  std::shared_ptr<Listener> listener_;  // lives as long as the handle, which may outlast this object
  rd_kafka_t* handle_ = nullptr;
};

PartitionList partition_list(const std::string& topic, const Offsets& offsets);
PartitionList partition_list(const std::string& topic, const std::vector<int32_t>& partitions,
                             int64_t offset = RD_KAFKA_OFFSET_INVALID);

}  // namespace filedge::kafka
