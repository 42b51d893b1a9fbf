#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/crash_point.h"
#include "base/error.h"
#include "base/text.h"
#include "source/kafka/fetching_internal.h"

namespace filedge::kafka {
namespace {

class GroupConsumer final : public Consumer {
 public:
  GroupConsumer(Connection connection, std::string topic, std::string group)
      : connection_(std::move(connection)),
        topic_(std::move(topic)),
        group_(std::move(group)),
        client_(connection_, options()),
        poller_(client_, topic_) {
    rd_kafka_poll_set_consumer(client_.get());
    const auto info = client_.describe_topic(topic_);
    if (!info) {
      throw ConfigError(fmt::format("there is no topic {} on the Kafka brokers {}.", quote(topic_),
                                    printable(join(connection_.brokers, ","))));
    }
    partition_count_ = info->partitions;
    // The round that follows a stop request still has to ask the broker.
    client_.ignore_stop_requests();
    const PartitionList topics = partition_list(topic_, std::vector<int32_t>{RD_KAFKA_PARTITION_UA});
    client_.check(rd_kafka_subscribe(client_.get(), topics.get()), "join the group " + quote(group_));
  }

  ~GroupConsumer() override {
    poller_.release();
    if (awaits_begin_) rd_kafka_assign(client_.get(), nullptr);
  }

  void begin(const Offsets& offsets) override {
    // librdkafka takes any assign call as the answer to a waiting rebalance, and would rejoin behind our back.
    if (!awaits_begin_) throw std::logic_error("begin without an assignment");
    check_ownership();
    awaits_begin_ = false;
    client_.check(rd_kafka_assign(client_.get(), partition_list(topic_, offsets).get()), "read " + quote(topic_));
  }

  Polled poll(int timeout_ms) override {
    if (!revoked_ && !assigned_) {
      const Polled polled = poller_.poll(timeout_ms);
      if (!revoked_ && !assigned_) return polled;
    }
    if (superseded_) throw rebalanced();
    if (std::exchange(revoked_, false)) return {Polled::Kind::kRevoked};
    assigned_ = false;
    return {Polled::Kind::kAssigned};
  }

  std::optional<std::string> topic_id() override {
    const auto info = client_.describe_topic(topic_);
    return info ? std::optional(info->id) : std::nullopt;
  }

  std::vector<int32_t> all_partitions() const override {
    std::vector<int32_t> partitions(partition_count_);
    std::iota(partitions.begin(), partitions.end(), 0);
    return partitions;
  }

  Offsets start_offsets(const std::vector<int32_t>& partitions) override {
    return client_.start_offsets(topic_, partitions);
  }

  Offsets end_offsets(const std::vector<int32_t>& partitions) override {
    return client_.end_offsets(topic_, partitions);
  }

  Offsets offsets_from(const std::vector<int32_t>& partitions, int64_t timestamp_ms) override {
    Offsets ends = end_offsets(partitions);
    Offsets found = client_.offsets_from(topic_, partitions, timestamp_ms);
    found.merge(ends);
    return found;
  }

  std::optional<int64_t> known_end_offset(int32_t partition) const override {
    int64_t start = 0;
    int64_t end = -1;
    rd_kafka_get_watermark_offsets(client_.get(), topic_.c_str(), partition, &start, &end);
    return end < 0 ? std::nullopt : std::optional(end);
  }

  const std::vector<int32_t>& assignment() const override { return assignment_; }

  void pause(int32_t partition) override {
    paused_.push_back(partition);
    rd_kafka_pause_partitions(client_.get(), partition_list(topic_, std::vector{partition}).get());
  }

  std::map<int32_t, Commit> committed(const std::vector<int32_t>& partitions) override {
    if (partitions.empty()) return {};
    const std::string action = "read the offsets of the group " + quote(group_);
    const PartitionList list = partition_list(topic_, partitions);
    client_.check(rd_kafka_committed(client_.get(), list.get(), Client::kTimeoutMs), action);
    std::map<int32_t, Commit> commits;
    for (const auto& entry : entries_of(*list)) {
      client_.check(entry.err, action);
      if (entry.offset < 0) continue;
      const auto* metadata = static_cast<const char*>(entry.metadata);
      commits[entry.partition] = {entry.offset, metadata == nullptr ? "" : std::string(metadata, entry.metadata_size)};
    }
    return commits;
  }

  void commit(const std::map<int32_t, Commit>& commits) override {
    if (commits.empty()) return;
    const std::string action = "commit offsets for the group " + quote(group_);
    const PartitionList list = list_of(commits);
    check_ownership();
    crash_point("kafka.before_commit");
    const Event result = client_.request(action, [&](rd_kafka_queue_t* results) {
      client_.check(rd_kafka_commit_queue(client_.get(), list.get(), results, nullptr, nullptr), action);
    });
    for (const auto& entry : entries_of(*rd_kafka_event_topic_partition_list(result.get()))) {
      client_.check(entry.err, action);
    }
    check_ownership();
  }

  std::unique_ptr<MessageSource> open_reader() override { return open_lone_reader(connection_, topic_, group_); }

 private:
  Client::Options options() {
    Client::Options options = consumer_options(group_);
    options.on_rebalance = [this](rd_kafka_resp_err_t event, const auto& partitions) {
      on_rebalance(event, partitions);
    };
    return options;
  }

  void on_rebalance(rd_kafka_resp_err_t event, const rd_kafka_topic_partition_list_t& partitions) {
    assignment_.clear();
    assigned_ = awaits_begin_ = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    superseded_ |= assigned_ && generation_.has_value();
    generation_ = assigned_ ? std::optional(current_generation()) : std::nullopt;
    if (assigned_) {
      for (const auto& entry : entries_of(partitions)) {
        if (entry.topic == topic_) assignment_.push_back(entry.partition);
      }
    } else {
      revoked_ = true;
      rd_kafka_assign(client_.get(), nullptr);
      // A pause would outlast the assignment.
      rd_kafka_resume_partitions(client_.get(), partition_list(topic_, std::exchange(paused_, {})).get());
    }
    rd_kafka_yield(client_.get());
  }

  int32_t current_generation() const {
    const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> membership(
        rd_kafka_consumer_group_metadata(client_.get()));
    return membership ? rd_kafka_consumer_group_metadata_generation_id(membership.get()) : -1;
  }

  // If the topic's metadata changes before `begin`, librdkafka joins the next generation without revoking anything,
  // and would commit in its name.
  void check_ownership() {
    if (awaits_begin_) poller_.poll(0);  // until then only events can come
    if (superseded_ || generation_ != current_generation() || rd_kafka_assignment_lost(client_.get()) != 0) {
      throw rebalanced();
    }
  }

  Unavailable rebalanced() const { return Unavailable("the group " + quote(group_) + " has rebalanced without us"); }

  PartitionList list_of(const std::map<int32_t, Commit>& commits) const {
    PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(commits.size())));
    for (const auto& [partition, commit] : commits) {
      if (std::ranges::count(assignment_, partition) == 0) throw std::logic_error("a commit for another's partition");
      rd_kafka_topic_partition_t& entry = *rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition);
      entry.offset = commit.offset;
      entry.metadata_size = commit.metadata.size();
      entry.metadata = rd_kafka_mem_malloc(nullptr, entry.metadata_size + 1);  // the list frees it
      std::memcpy(entry.metadata, commit.metadata.c_str(), entry.metadata_size + 1);
    }
    return list;
  }

  Connection connection_;
  std::string topic_;
  std::string group_;
  int32_t partition_count_ = 0;
  std::vector<int32_t> assignment_;
  std::vector<int32_t> paused_;
  bool revoked_ = false;  // and not yet reported
  bool assigned_ = false;
  bool awaits_begin_ = false;
  std::optional<int32_t> generation_;  // in which the assignment was made
  bool superseded_ = false;            // a second assignment came with no revocation before it
  Client client_;
  Poller poller_;
};

}  // namespace

std::unique_ptr<Consumer> join_group(const Connection& connection, const std::string& topic, const std::string& group) {
  return std::make_unique<GroupConsumer>(connection, topic, group);
}

}  // namespace filedge::kafka
