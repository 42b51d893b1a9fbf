// How to reach a cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace filedge::kafka {

// librdkafka's settings, by its own names.
using Properties = std::map<std::string, std::string>;

// Secrets here are values, not references. An empty field leaves librdkafka's default.
struct Connection {
  std::vector<std::string> brokers;
  std::string security_protocol;
  std::string sasl_mechanism;
  std::string sasl_username;
  std::string sasl_password;
  std::string ssl_ca_location;
  std::string ssl_certificate_location;
  std::string ssl_key_location;
  std::string ssl_key_password;
  Properties properties;  // any others
};

// The items of "a:9092, b:9092".
std::vector<std::string> split_brokers(const std::string& list);

// Whether the setting of this name holds a credential.
bool is_secret_property(const std::string& name);

// What its way of signing in lacks, as a sentence, or an empty string.
std::string sign_in_problem(const Connection& connection);

// Why librdkafka refuses this setting, or an empty string. Never repeats the value of a secret.
std::string property_problem(const std::string& name, const std::string& value);

}  // namespace filedge::kafka
