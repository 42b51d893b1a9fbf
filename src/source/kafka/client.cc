#include "source/kafka/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "source/kafka/shutdown.h"

namespace filedge::kafka {
namespace {

constexpr int kPollMs = 100;
// A little past librdkafka's own time-out, where it keeps to one. A commit it would retry for ever.
constexpr int kRequestLimitMs = Client::kTimeoutMs + 2000;
constexpr int kSyslogDebug = 7;
// How long a failed connection is offered as the reason for a failed request.
constexpr double kFailureMemorySeconds = 35;

Properties properties_of(const Connection& connection, const Client::Options& options) {
  Properties properties = {{"client.id", "filedge"}, {"allow.auto.create.topics", "false"}};
  const auto overlay = [&](const Properties& layer) {
    for (const auto& [name, value] : layer) {
      if (!value.empty()) properties[name] = value;
    }
  };
  overlay(options.defaults);
  overlay(connection.properties);
  overlay({{"bootstrap.servers", join(connection.brokers, ",")},
           {"security.protocol", connection.security_protocol},
           {"sasl.mechanism", connection.sasl_mechanism},
           {"sasl.username", connection.sasl_username},
           {"sasl.password", connection.sasl_password},
           {"ssl.ca.location", connection.ssl_ca_location},
           {"ssl.certificate.location", connection.ssl_certificate_location},
           {"ssl.key.location", connection.ssl_key_location},
           {"ssl.key.password", connection.ssl_key_password}});
  overlay(options.pinned);
  return properties;
}

bool is_refusal(std::string_view failure) {
  const auto says = [&](std::string_view phrase) { return failure.find(phrase) != std::string_view::npos; };
  // A login that got no answer, as when the connection drops, is logged as an authentication error too.
  return (says("SASL authentication error") && !says("SaslAuthenticateRequest failed")) ||
         says("certificate verify failed");
}

bool is_refusal(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED || error == RD_KAFKA_RESP_ERR__AUTHENTICATION ||
         error == RD_KAFKA_RESP_ERR__FATAL;
}

// As Kafka's own tools show it.
std::string text_of(const rd_kafka_Uuid_t* id) {
  if (id == nullptr || (rd_kafka_Uuid_most_significant_bits(id) | rd_kafka_Uuid_least_significant_bits(id)) == 0) {
    return "";
  }
  std::string text = rd_kafka_Uuid_base64str(id);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

}  // namespace

// Takes librdkafka's callbacks.
class Client::Listener {
 public:
  explicit Listener(RebalanceHandler handler) : handler_(std::move(handler)) {}

  void listen_to(rd_kafka_conf_t* conf) {
    rd_kafka_conf_set_opaque(conf, this);
    rd_kafka_conf_set_log_cb(conf, on_log);
    if (handler_) rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
  }

  // From now on every assignment is declined. Returns whether there was a handler.
  bool drop_rebalance_handler() { return std::exchange(handler_, nullptr) != nullptr; }

  std::string last_failure() const {
    const std::scoped_lock lock(mutex_);
    return steady_seconds() - last_failure_at_ < kFailureMemorySeconds ? last_failure_ : "";
  }

 private:
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* partitions,
                           void* opaque) {
    if (const RebalanceHandler& handler = static_cast<Listener*>(opaque)->handler_) return handler(event, *partitions);
    rd_kafka_assign(handle, nullptr);
  }

  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
    // Debug lines come only when the `debug` property asks for them.
    log::write(level == kSyslogDebug ? log::Level::kInfo : log::Level::kDebug, "kafka.client", printable(text));
    if (handle == nullptr || std::string_view(facility) != "FAIL") return;

    std::string_view failure = text;
    if (const size_t thread_name_end = failure.find("]: "); thread_name_end != std::string_view::npos) {
      failure.remove_prefix(thread_name_end + 3);
    }
    Listener& self = *static_cast<Listener*>(rd_kafka_opaque(handle));
    const std::scoped_lock lock(self.mutex_);
    self.last_failure_ = printable(failure.substr(0, failure.rfind(" (after ")));
    self.last_failure_at_ = steady_seconds();
  }

  RebalanceHandler handler_;
  mutable std::mutex mutex_;
  std::string last_failure_;  // guarded by mutex_
  double last_failure_at_ = 0;
};

Client::Client(const Connection& connection, Options options)
    : brokers_(printable(join(connection.brokers, ","))),
      listener_(std::make_shared<Listener>(std::move(options.on_rebalance))) {
  Conf conf(rd_kafka_conf_new());
  char problem[512];
  for (const auto& [name, value] : properties_of(connection, options)) {
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), problem, sizeof problem) != RD_KAFKA_CONF_OK) {
      throw ConfigError(property_problem(name, value));
    }
  }
  listener_->listen_to(conf.get());
  handle_ = rd_kafka_new(options.type, conf.get(), problem, sizeof problem);
  if (handle_ == nullptr) throw ConfigError("cannot set up the Kafka client: " + printable(problem));
  std::ignore = conf.release();  // the handle owns it now
}

Client::~Client() {
  const bool is_member = listener_->drop_rebalance_handler();
  close_or_abandon([is_member, handle = handle_, listener = listener_] {
    if (is_member) rd_kafka_consumer_close(handle);
    rd_kafka_destroy(handle);
  });
}

void Client::check(rd_kafka_resp_err_t error, std::string_view action) const {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  // Negative codes are the client's own, such as a time-out.
  const std::string cause = error < 0 ? listener_->last_failure() : "";
  throw Unavailable(fmt::format("cannot {} on the Kafka brokers {}: {}", action, brokers_,
                                cause.empty() ? rd_kafka_err2str(error) : cause),
                    is_refusal(error) ? Unavailable::Retry::kPointless : Unavailable::Retry::kWorthwhile);
}

Event Client::request(std::string_view action, const std::function<void(rd_kafka_queue_t*)>& start) {
  const Queue results(rd_kafka_queue_new(get()));
  start(results.get());
  // Counted in polls, so that time spent suspended is not held against the broker.
  for (int waited_ms = 0;; waited_ms += kPollMs) {
    if (Event event{rd_kafka_queue_poll(results.get(), kPollMs)}) {
      check(rd_kafka_event_error(event.get()), action);
      return event;
    }
    if (is_refusal(listener_->last_failure())) check(RD_KAFKA_RESP_ERR__AUTHENTICATION, action);
    const bool is_hopeless = is_impatient_ && brokers_.find(',') == std::string::npos &&
                             contains_any(listener_->last_failure(), {"Connection refused", "Failed to resolve"});
    if (is_hopeless || waited_ms > kRequestLimitMs) check(RD_KAFKA_RESP_ERR__TIMED_OUT, action);
    if (heeds_stop_) throw_if_stop_requested();
  }
}

Event Client::administer(std::string_view action, rd_kafka_admin_op_t operation,
                         const std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>& start) {
  const AdminOptions options(rd_kafka_AdminOptions_new(get(), operation));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kTimeoutMs, nullptr, 0);
  return request(action, [&](rd_kafka_queue_t* results) { start(options.get(), results); });
}

std::optional<TopicInfo> Client::describe_topic(const std::string& topic) {
  const std::string action = "look up the topic " + quote(topic);
  const char* names[] = {topic.c_str()};
  const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> wanted(
      rd_kafka_TopicCollection_of_topic_names(names, 1));
  const Event event = administer(action, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS, [&](auto* options, auto* results) {
    rd_kafka_DescribeTopics(get(), wanted.get(), options, results);
  });

  size_t count = 0;
  const auto* found = rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(event.get()), &count);
  if (count == 0) return std::nullopt;
  const rd_kafka_resp_err_t error = rd_kafka_error_code(rd_kafka_TopicDescription_error(*found));
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return std::nullopt;
  check(error, action);
  rd_kafka_TopicDescription_partitions(*found, &count);
  return TopicInfo{text_of(rd_kafka_TopicDescription_topic_id(*found)), static_cast<int32_t>(count)};
}

Offsets Client::start_offsets(const std::string& topic, const std::vector<int32_t>& partitions) {
  return offsets_at(topic, partitions, RD_KAFKA_OFFSET_BEGINNING);
}

Offsets Client::end_offsets(const std::string& topic, const std::vector<int32_t>& partitions) {
  return offsets_at(topic, partitions, RD_KAFKA_OFFSET_END);
}

Offsets Client::offsets_from(const std::string& topic, const std::vector<int32_t>& partitions, int64_t timestamp_ms) {
  return offsets_at(topic, partitions, timestamp_ms);
}

// The protocol takes the start and the end in place of a time, and answers for all partitions at once.
Offsets Client::offsets_at(const std::string& topic, const std::vector<int32_t>& partitions, int64_t position) {
  if (partitions.empty()) return {};
  const std::string action = "list the offsets of " + quote(topic);
  const PartitionList list = partition_list(topic, partitions, position);
  check(rd_kafka_offsets_for_times(get(), list.get(), kTimeoutMs), action);
  Offsets offsets;
  for (const auto& entry : entries_of(*list)) {
    check(entry.err, action);
    if (entry.offset < 0 && position >= 0) continue;
    if (entry.offset < 0) check(RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE, action);
    offsets[entry.partition] = entry.offset;
  }
  return offsets;
}

PartitionList partition_list(const std::string& topic, const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  }
  return list;
}

PartitionList partition_list(const std::string& topic, const std::vector<int32_t>& partitions, int64_t offset) {
  Offsets offsets;
  for (const int32_t partition : partitions) offsets[partition] = offset;
  return partition_list(topic, offsets);
}

}  // namespace filedge::kafka
