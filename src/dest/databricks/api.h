// A Databricks workspace's REST API.
#pragma once

#include "base/http/credentials.h"
#include "base/json.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest::databricks {

class Api {
 public:
  // With $DATABRICKS_TOKEN, else $DATABRICKS_CLIENT_ID and $DATABRICKS_CLIENT_SECRET. Throws ConfigError.
  explicit Api(const pipeline::Pipeline& pipeline);

  // The request's `url` is a path. Returns any answer that is not one to retry.
  http::Response send(http::Request request);
  // For a link into cloud storage, which must not get the token.
  http::Response download(const http::Request& request) { return client_.send(request); }

  // Throws Unavailable for an answer that is not a success.
  static void expect_success(const http::Response& response);
  static Json body_of(const http::Response& response);

 private:
  std::string origin_;
  std::shared_ptr<http::Credentials> credentials_;
  http::Client client_;
};

}  // namespace filedge::dest::databricks
