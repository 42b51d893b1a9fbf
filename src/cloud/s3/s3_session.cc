#include "cloud/s3/s3_session.h"

#include <fmt/format.h>

#include <utility>

#include "base/sha256.h"
#include "base/text.h"
#include "base/time.h"
#include "cloud/s3/xml.h"

namespace filedge::cloud {
namespace {

constexpr int kTemporaryRedirect = 307;
constexpr int kMostTries = 5;

std::string region_named_by(const http::Response& response) {
  return response.header("x-amz-bucket-region").value_or(element_text(response.body, "Error/Region"));
}

std::string escape_path(const std::string& key) {
  std::vector<std::string> segments = split(key, '/');
  for (std::string& segment : segments) segment = http::escape(segment);
  return join(segments, "/");
}

std::string escape_query(const SortedFields& query) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : query) pairs.push_back(name + "=" + http::escape(value));
  return join(pairs, "&");
}

bool blames_the_keys(std::string_view code) {
  return code == "ExpiredToken" || code == "InvalidToken" || code == "TokenRefreshRequired" ||
         code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch" || code == "InvalidTokenId";
}

std::string error_code(const http::Response& response) {
  return response.ok() ? "" : element_text(response.body, "Error/Code");
}

}  // namespace

std::string amazon_url_of(const std::string& bucket, const std::string& region) {
  const std::string host = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate does not cover a name with a dot in it.
  return fits_a_host_name(bucket) ? fmt::format("https://{}.{}", bucket, host)
                                  : fmt::format("https://{}/{}", host, bucket);
}

bool may_follow(const std::string& from, const std::string& to) {
  const auto without_port = [](const std::string& url) {
    const std::string origin = http::origin_of(url).value_or("");
    return origin.substr(0, origin.rfind(':'));
  };
  const std::string old_host = without_port(from);
  const std::string new_host = without_port(to);
  if (new_host.empty() || http::has_credentials(to)) return false;
  const auto both_end_with = [&](std::string_view end) { return old_host.ends_with(end) && new_host.ends_with(end); };
  return new_host == old_host ||
         (new_host.starts_with("https:") && (both_end_with(".amazonaws.com") || both_end_with(".amazonaws.com.cn")));
}

S3Session::S3Session(std::string bucket, const S3Settings& settings)
    : bucket_(std::move(bucket)), endpoint_(settings.endpoint), clients_(settings.ca_file), region_(settings.region) {}

std::string S3Session::url_of(const std::string& key, const std::string& region) const {
  return (endpoint_.empty() ? amazon_url_of(bucket_, region) : endpoint_ + "/" + bucket_) + "/" + escape_path(key);
}

http::Response S3Session::send_to(const std::string& url, const std::string& region, const S3Call& call) {
  const AwsKeys keys = sdks().aws_keys();
  if (keys.id.empty()) {
    sdks().forget_aws_keys();
    throw Unavailable(fmt::format("cannot write to 's3://{}'. {}", bucket_, keys.problem),
                      Unavailable::Retry::kPointless);
  }
  const size_t host = url.find("://") + 3;
  const size_t path = url.find('/', host);
  Signable signable{call.method, url.substr(path), escape_query(call.query), call.headers, sha256_hex(call.body)};
  signable.headers["host"] = url.substr(host, path - host);
  sign(signable, keys, region, now_micros());

  const http::Request request{.method = call.method,
                              .url = signable.query.empty() ? url : url + "?" + signable.query,
                              .headers = {signable.headers.begin(), signable.headers.end()},
                              .body = call.body,
                              .repeatable = true};
  return clients_.lend([&](http::Client& client) { return client.send(request); });
}

http::Response S3Session::send(const S3Call& call) {
  std::unique_lock lock(mutex_);
  std::string region = region_;
  lock.unlock();

  std::string url = url_of(call.key, region);
  bool has_new_keys = false;
  http::Response response;
  for (int tries = 0; tries < kMostTries; ++tries) {
    response = send_to(url, region, call);
    if (response.ok()) break;
    // While the name of a new bucket spreads, S3 sends requests on. That address is good for the one request.
    std::string location = response.status == kTemporaryRedirect ? response.header("location").value_or("") : "";
    location.resize(std::min(location.find('?'), location.size()));
    const bool is_sent_on =
        may_follow(url, location) && location.find('/', location.find("://") + 3) != std::string::npos;
    if (const std::string home = region_named_by(response); fits_a_host_name(home) && home != region) {
      const std::scoped_lock again(mutex_);
      region = region_ = home;
      url = is_sent_on ? location : url_of(call.key, region);
    } else if (is_sent_on) {
      url = location;
    } else if (blames_the_keys(error_code(response)) && !std::exchange(has_new_keys, true)) {
      sdks().forget_aws_keys();
    } else {
      break;
    }
  }

  const std::string code = error_code(response);
  if (is_passing_trouble(response.status) || code == "RequestTimeout" || code == "IncompleteBody" ||
      code == "ConditionalRequestConflict" || code == "OperationAborted") {
    throw Unavailable(describe(call.key, response));
  }
  return response;
}

std::string S3Session::describe(const std::string& key, const http::Response& response, std::string_view action) const {
  const std::string code = element_text(response.body, "Error/Code");
  std::string said = fmt::format("the server answered {}", response.status);
  if (!code.empty()) said += fmt::format(" {} ({})", code, element_text(response.body, "Error/Message"));
  return printable(
      fmt::format("cannot {} '{}': {}.", action, Address{Address::Service::kS3, bucket_, key}.url(), said));
}

}  // namespace filedge::cloud
