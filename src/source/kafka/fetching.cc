#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "source/kafka/fetching_internal.h"

namespace filedge::kafka {
namespace {

Properties pinned_properties(const std::string& group) {
  return {{"group.id", group},
          {"enable.auto.commit", "false"},
          {"enable.auto.offset.store", "false"},
          {"enable.partition.eof", "true"},
          {"auto.offset.reset", "error"},
          {"isolation.level", "read_committed"},
          {"allow.auto.create.topics", "false"},
          // Eager rebalancing: under the cooperative kinds a member changes generation while it holds partitions.
          {"group.protocol", "classic"},
          {"partition.assignment.strategy", "range,roundrobin"}};
}

std::optional<std::string_view> view_of(const void* bytes, size_t size) {
  if (bytes == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(bytes), size);
}

class LoneReader final : public MessageSource {
 public:
  LoneReader(const Connection& connection, const std::string& topic, Client::Options options)
      : topic_(topic), client_(connection, std::move(options)), poller_(client_, topic) {
    rd_kafka_poll_set_consumer(client_.get());
  }

  void begin(const Offsets& offsets) override {
    poller_.release();
    // A pause would outlast the assignment.
    rd_kafka_assign(client_.get(), nullptr);
    rd_kafka_resume_partitions(client_.get(), partition_list(topic_, std::exchange(paused_, {})).get());
    client_.check(rd_kafka_assign(client_.get(), partition_list(topic_, offsets).get()), "read " + quote(topic_));
  }

  Polled poll(int timeout_ms) override { return poller_.poll(timeout_ms); }

  void pause(int32_t partition) override {
    paused_.push_back(partition);
    rd_kafka_pause_partitions(client_.get(), partition_list(topic_, std::vector{partition}).get());
  }

 private:
  std::string topic_;
  std::vector<int32_t> paused_;
  Client client_;
  Poller poller_;
};

}  // namespace

Client::Options consumer_options(const std::string& group) {
  return {.defaults = {{"client.id", "filedge-materialize"},
                       {"check.crcs", "true"},
                       // A killed member holds its partitions this long.
                       {"session.timeout.ms", "10000"},
                       {"heartbeat.interval.ms", "1000"},
                       // A new partition is noticed this soon.
                       {"topic.metadata.refresh.interval.ms", "10000"},
                       // These bound memory, however many partitions there are.
                       {"fetch.max.bytes", "4194304"},
                       {"queued.max.messages.kbytes", "16384"},
                       {"queued.min.messages", "50000"},
                       {"fetch.queue.backoff.ms", "5"},
                       {"fetch.wait.max.ms", "100"}},
          .pinned = pinned_properties(group)};
}

bool is_pinned_property(const std::string& name) {
  const bool is_other_spelling = name.starts_with("topic.auto.") || name == "auto.commit.enable";
  // A static member neither leaves its group on closing nor is dropped from it when it misses a rebalance.
  return pinned_properties("").contains(name) || is_other_spelling || name == "group.instance.id";
}

Polled Poller::poll(int timeout_ms) {
  raw_.reset();
  raw_.reset(rd_kafka_consumer_poll(client_.get(), timeout_ms));
  if (!raw_) return {};
  if (raw_->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) return {Polled::Kind::kCaughtUp, raw_->partition, raw_->offset};
  // After some errors, such as a bad checksum, librdkafka would go on past the messages concerned.
  if (raw_->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    const std::string where = raw_->partition < 0 ? "" : fmt::format("partition {} of ", raw_->partition);
    throw Unavailable(
        fmt::format("cannot read {}{}: {}", where, quote(topic_), printable(rd_kafka_message_errstr(raw_.get()))));
  }
  partition = raw_->partition;
  offset = raw_->offset;
  epoch = rd_kafka_message_leader_epoch(raw_.get());
  key = view_of(raw_->key, raw_->key_len);
  value = view_of(raw_->payload, raw_->len);
  const int64_t timestamp = rd_kafka_message_timestamp(raw_.get(), nullptr);
  timestamp_ms = timestamp == -1 ? std::nullopt : std::optional(timestamp);
  return {Polled::Kind::kMessage, partition, offset, this};
}

std::vector<Message::Header> Poller::headers() const {
  rd_kafka_headers_t* list = nullptr;
  const rd_kafka_resp_err_t error = rd_kafka_message_headers(raw_.get(), &list);
  if (error == RD_KAFKA_RESP_ERR__NOENT) return {};
  client_.check(error, "read a message's headers");

  std::vector<Header> found;
  const char* name = nullptr;
  const void* bytes = nullptr;
  size_t size = 0;
  while (rd_kafka_header_get_all(list, found.size(), &name, &bytes, &size) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    found.push_back({name, view_of(bytes, size)});
  }
  return found;
}

std::unique_ptr<MessageSource> open_lone_reader(const Connection& connection, const std::string& topic,
                                                const std::string& group) {
  Client::Options options = consumer_options(group);
  options.pinned["fetch.wait.max.ms"] = "10";
  return std::make_unique<LoneReader>(connection, topic, std::move(options));
}

}  // namespace filedge::kafka
