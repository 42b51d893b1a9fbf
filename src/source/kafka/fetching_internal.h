// What the group member and its reader share.
#pragma once

#include <string>

#include "source/kafka/client.h"
#include "source/kafka/group_consumer.h"

namespace filedge::kafka {

using queue::Commit;
using queue::Consumer;
using queue::Message;
using queue::MessageSource;
using queue::Polled;

Client::Options consumer_options(const std::string& group);

// Holds the message that was polled last.
class Poller final : public Message {
 public:
  Poller(Client& client, std::string topic) : client_(client), topic_(std::move(topic)) {}

  Polled poll(int timeout_ms);
  void release() { raw_.reset(); }
  std::vector<Header> headers() const override;

 private:
  Client& client_;
  std::string topic_;
  RawMessage raw_;
};

std::unique_ptr<MessageSource> open_lone_reader(const Connection& connection, const std::string& topic,
                                                const std::string& group);

}  // namespace filedge::kafka
