#include "source/kafka/admin.h"

#include "base/text.h"

namespace filedge::kafka {
namespace {

using ConfigResource = Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>;

ConfigResource topic_resource(const std::string& topic) {
  return ConfigResource(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
}

// The items of one of librdkafka's array getters.
template <typename Getter, typename Owner>
auto items_of(Getter getter, const Owner* owner) {
  size_t count = 0;
  const auto* items = getter(owner, &count);
  return std::span(items, count);
}

}  // namespace

std::map<std::string, TopicLayout> Admin::topics() {
  // Unlike the request below, this one gives up at once on a refused password, and heeds Ctrl-C.
  client_.administer("list the topics", RD_KAFKA_ADMIN_OP_DESCRIBECLUSTER,
                     [&](auto* options, auto* results) { rd_kafka_DescribeCluster(client_.get(), options, results); });
  const rd_kafka_metadata_t* answer = nullptr;
  client_.check(rd_kafka_metadata(client_.get(), /*all_topics=*/1, nullptr, &answer, Client::kTimeoutMs),
                "list the topics");
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  std::map<std::string, TopicLayout> topics;
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    topics[topic.topic] = {topic.partition_cnt, topic.partition_cnt > 0 ? topic.partitions[0].replica_cnt : 0};
  }
  return topics;
}

Offsets Admin::committed(const std::string& group, const std::string& topic) {
  const std::string action = "read the offsets of the group " + quote(group);
  const Owned<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy> wanted(
      rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), nullptr));
  const Event event =
      client_.administer(action, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS, [&](auto* options, auto* results) {
        rd_kafka_ListConsumerGroupOffsets_t* groups[] = {wanted.get()};
        rd_kafka_ListConsumerGroupOffsets(client_.get(), groups, 1, options, results);
      });
  Offsets offsets;
  for (const auto* answer : items_of(rd_kafka_ListConsumerGroupOffsets_result_groups, event.get())) {
    client_.check(rd_kafka_error_code(rd_kafka_group_result_error(answer)), action);
    const rd_kafka_topic_partition_list_t* partitions = rd_kafka_group_result_partitions(answer);
    if (partitions == nullptr) continue;
    for (const auto& entry : entries_of(*partitions)) {
      if (entry.topic == topic && entry.offset >= 0) offsets[entry.partition] = entry.offset;
    }
  }
  return offsets;
}

Properties Admin::config_of(const std::string& topic) {
  const std::string action = "read the settings of " + quote(topic);
  const ConfigResource resource = topic_resource(topic);
  const Event event = client_.administer(action, RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS, [&](auto* options, auto* results) {
    rd_kafka_ConfigResource_t* resources[] = {resource.get()};
    rd_kafka_DescribeConfigs(client_.get(), resources, 1, options, results);
  });
  Properties config;
  for (const auto* answer : items_of(rd_kafka_DescribeConfigs_result_resources, event.get())) {
    client_.check(rd_kafka_ConfigResource_error(answer), action);
    for (const auto* entry : items_of(rd_kafka_ConfigResource_configs, answer)) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry)) config[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return config;
}

void Admin::create_topic(const std::string& topic, TopicLayout layout, const Properties& config, Mode mode) {
  const std::string action = "create the topic " + quote(topic);
  char problem[256];
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
      rd_kafka_NewTopic_new(topic.c_str(), layout.partitions, layout.replication_factor, problem, sizeof problem));
  if (!wanted) throw ChangeRefused("cannot " + action + ": " + problem);
  for (const auto& [name, value] : config) rd_kafka_NewTopic_set_config(wanted.get(), name.c_str(), value.c_str());
  const Event event = change(action, RD_KAFKA_ADMIN_OP_CREATETOPICS, mode, [&](auto* options, auto* results) {
    rd_kafka_NewTopic_t* topics[] = {wanted.get()};
    rd_kafka_CreateTopics(client_.get(), topics, 1, options, results);
  });
  for (const auto* answer : items_of(rd_kafka_CreateTopics_result_topics, event.get())) {
    check_answer(action, rd_kafka_topic_result_error(answer), rd_kafka_topic_result_error_string(answer));
  }
}

void Admin::grow_partitions(const std::string& topic, int32_t total, Mode mode) {
  const std::string action = "add partitions to " + quote(topic);
  char problem[256];
  const Owned<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> wanted(
      rd_kafka_NewPartitions_new(topic.c_str(), total, problem, sizeof problem));
  if (!wanted) throw ChangeRefused("cannot " + action + ": " + problem);
  const Event event = change(action, RD_KAFKA_ADMIN_OP_CREATEPARTITIONS, mode, [&](auto* options, auto* results) {
    rd_kafka_NewPartitions_t* topics[] = {wanted.get()};
    rd_kafka_CreatePartitions(client_.get(), topics, 1, options, results);
  });
  for (const auto* answer : items_of(rd_kafka_CreatePartitions_result_topics, event.get())) {
    check_answer(action, rd_kafka_topic_result_error(answer), rd_kafka_topic_result_error_string(answer));
  }
}

void Admin::set_config(const std::string& topic, const Properties& config, Mode mode) {
  const std::string action = "change the settings of " + quote(topic);
  const ConfigResource resource = topic_resource(topic);
  for (const auto& [name, value] : config) {
    const Error error(rd_kafka_ConfigResource_add_incremental_config(resource.get(), name.c_str(),
                                                                     RD_KAFKA_ALTER_CONFIG_OP_TYPE_SET, value.c_str()));
    if (error) throw ChangeRefused("cannot " + action + ": " + rd_kafka_error_string(error.get()));
  }
  const Event event =
      change(action, RD_KAFKA_ADMIN_OP_INCREMENTALALTERCONFIGS, mode, [&](auto* options, auto* results) {
        rd_kafka_ConfigResource_t* resources[] = {resource.get()};
        rd_kafka_IncrementalAlterConfigs(client_.get(), resources, 1, options, results);
      });
  for (const auto* answer : items_of(rd_kafka_IncrementalAlterConfigs_result_resources, event.get())) {
    check_answer(action, rd_kafka_ConfigResource_error(answer), rd_kafka_ConfigResource_error_string(answer));
  }
}

Event Admin::change(const std::string& action, rd_kafka_admin_op_t operation, Mode mode, const Start& start) {
  return client_.administer(action, operation, [&](auto* options, auto* results) {
    rd_kafka_AdminOptions_set_validate_only(options, mode == Mode::kOnlyCheck ? 1 : 0, nullptr, 0);
    start(options, results);
  });
}

// After a time-out the change may still happen, so that is no refusal.
void Admin::check_answer(const std::string& action, rd_kafka_resp_err_t error, const char* reason) const {
  if (error <= RD_KAFKA_RESP_ERR_NO_ERROR || error == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT) {
    return client_.check(error, action);
  }
  throw ChangeRefused("Kafka will not " + action + ": " +
                      printable(reason != nullptr ? reason : rd_kafka_err2str(error)));
}

}  // namespace filedge::kafka
