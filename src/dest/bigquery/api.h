// BigQuery's REST API, for one dataset.
#pragma once

#include "base/http/credentials.h"
#include "base/json.h"
#include "dest/bigquery/dialect.h"
#include "dest/warehouse/service.h"

namespace filedge::dest::bigquery {

// Refused, because one job may change only 4,000 partitions.
class TooManyPartitions : public warehouse::Refused {
 public:
  using Refused::Refused;
};

// Failures are thrown as warehouse/service.h describes.
class Api {
 public:
  // Talks to $BIGQUERY_EMULATOR_HOST if that is set. Throws ConfigError.
  Api(Address address, double patience_seconds);

  double patience_seconds() const { return patience_seconds_; }
  std::string project_url() const;
  std::string upload_url() const;
  std::string tables_url() const;
  std::string table_url(const std::string& name) const { return tables_url() + "/" + http::escape(name); }
  Json table_reference(const std::string& name) const;

  // Returns any answer that is not one to retry. The token goes only to the API's own host.
  http::Response send(const http::Request& request);
  // Safe to send again only because each of our POSTs names what it creates.
  http::Response post(const std::string& url, const Json& body);
  // The JSON of a successful answer.
  static Json body_of(const http::Response& response);

  // A job with a new id, which BigQuery runs at most once however often it is submitted.
  Json new_job(Json configuration);
  Json run_job(Json configuration);
  bool job_exists(const Json& job);
  // Returns the job once it has succeeded.
  Json wait_for(Json job);
  // Throws ConfigError if there is no such dataset.
  const std::string& location();
  // The URL of "jobs" or "queries" for it, with a query string.
  std::string url_of(const Json& job, const char* collection);

 private:
  Address address_;
  double patience_seconds_;
  std::string endpoint_;
  std::shared_ptr<http::Credentials> credentials_;  // none for an emulator that was given none
  http::Client client_;
  std::string location_;
};

}  // namespace filedge::dest::bigquery
