// A Flink session cluster: its REST API for what runs, and its SQL Gateway for starting jobs.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/http/client.h"
#include "streamt/project/flink/job.h"
#include "streamt/project/runtime.h"

namespace filedge::deploy {

// Flink calls this RUNNING too.
constexpr const char* kWaitingForSlots = "waiting for free task slots";

struct LiveJob {
  std::string id;
  std::string name;
  std::string state;  // Flink's word, such as RUNNING, or kWaitingForSlots

  bool has_ended() const { return state == "FINISHED" || state == "CANCELED" || state == "FAILED"; }
  // For a job that has not ended and is not running.
  std::string trouble() const;
};

// Flink refused a statement. The text is its innermost reason, and may hold secrets.
class StatementRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Requests throw Unavailable and Stopped.
class Flink {
 public:
  // Throws project::Refusal unless the cluster has both of its URLs.
  explicit Flink(const project::FlinkCluster& cluster);

  std::vector<LiveJob> jobs();
  // Has Flink plan the job, and run nothing. Throws StatementRefused.
  void check(const project::flink::Job& job);
  // Starts the job under this id, of 32 hexadecimal digits. False if Flink has seen the id before: it never takes one
  // twice. Throws StatementRefused.
  [[nodiscard]] bool submit(project::flink::Job job, const std::string& id);

 private:
  class Session;

  http::Response send(const std::string& method, const std::string& url, std::string body = "");

  const project::FlinkCluster& cluster_;
  http::Client client_;
};

}  // namespace filedge::deploy
