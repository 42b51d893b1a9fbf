// Looking at topics, making them and changing them. There is no way here to delete one.
#pragma once

#include <stdexcept>

#include "source/kafka/client.h"

namespace filedge::kafka {

struct TopicLayout {
  int32_t partitions = 0;
  int32_t replication_factor = 0;
};

// The brokers answered, and did not make the change.
class ChangeRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Requests throw Unavailable. Changes also throw ChangeRefused.
class Admin {
 public:
  // With kOnlyCheck the brokers say whether they would make a change, and do not make it.
  enum class Mode { kChange, kOnlyCheck };

  explicit Admin(const Connection& connection) : client_(connection, {.type = RD_KAFKA_PRODUCER}) {}

  void be_impatient() { client_.be_impatient(); }

  std::map<std::string, TopicLayout> topics();
  // Of the partitions for which the group has one. Asking does not join it.
  Offsets committed(const std::string& group, const std::string& topic);
  // Every setting in force, also those left at the brokers' defaults.
  Properties config_of(const std::string& topic);

  void create_topic(const std::string& topic, TopicLayout layout, const Properties& config, Mode mode);
  void grow_partitions(const std::string& topic, int32_t total, Mode mode);
  // Other settings keep their values.
  void set_config(const std::string& topic, const Properties& config, Mode mode);

 private:
  using Start = std::function<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

  Event change(const std::string& action, rd_kafka_admin_op_t operation, Mode mode, const Start& start);
  void check_answer(const std::string& action, rd_kafka_resp_err_t error, const char* reason) const;

  Client client_;
};

}  // namespace filedge::kafka
