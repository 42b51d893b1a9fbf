#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "cloud/direct_internal.h"
#include "http/google_credentials.h"

namespace filedge::cloud {
namespace {

constexpr int kResumeIncomplete = 308;
constexpr int kForbidden = 403;
constexpr int kNotFound = 404;
constexpr int kGone = 410;
constexpr int kPreconditionFailed = 412;

const http::Header kBytes = {"Content-Type", "application/octet-stream"};

// How many bytes of a resumable upload the server has.
uint64_t bytes_stored(const http::Response& response) {
  const auto range = response.header("range");
  return range ? std::strtoull(range->c_str() + range->rfind('-') + 1, nullptr, 10) + 1 : 0;
}

class GcsDirect final : public Direct {
 public:
  GcsDirect(std::string bucket, const GcsSettings& settings)
      : name_(std::move(bucket)), endpoint_(settings.endpoint), is_emulator_(settings.is_emulator) {}

  bool create(const Upload& upload) override {
    const std::string url =
        fmt::format("{}?name={}&ifGenerationMatch=0&uploadType=", objects_url("/upload"), http::escape(upload.key));
    const http::Response response =
        upload.size > kUploadPartBytes
            ? create_in_parts(upload, url + "resumable")
            : send(upload.key, {"POST", url + "media", {kBytes}, upload.read(0, upload.size)});
    if (response.ok() || response.status == kPreconditionFailed) return response.ok();
    throw Unavailable(describe("write", upload.key, response), Unavailable::Retry::kPointless);
  }

  // A version is known by its time of creation, but the condition takes its generation.
  bool remove(const Object& object) override {
    const std::string url = objects_url("") + "/" + http::escape(object.key);
    http::Response response = send(object.key, {.url = url});
    if (response.ok()) {
      const Json metadata = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
      const auto text_of = [&](const char* name) {
        return metadata.contains(name) && metadata[name].is_string() ? metadata[name].get<std::string>() : "";
      };
      const std::optional<int64_t> created = parse_timestamp(text_of("timeCreated"));
      if (!created || text_of("generation").empty()) throw Unavailable(describe("remove", object.key, response));
      if (std::to_string(*created) != object.version) return false;
      response = send(object.key, {"DELETE", url + "?ifGenerationMatch=" + http::escape(text_of("generation"))});
    }
    if (response.status == kPreconditionFailed) return false;
    if (response.ok() || response.status == kNotFound) return true;
    throw Unavailable(describe("remove", object.key, response), Unavailable::Retry::kPointless);
  }

  // An object that is stored with Content-Encoding: gzip is sent unpacked, unless gzip is accepted.
  std::optional<std::string> read_as_stored(const Object& object, const std::string& generation, uint64_t offset,
                                            size_t count) override {
    http::Response response = send(
        object.key,
        {.url = fmt::format("{}/{}?alt=media&generation={}", objects_url("/download"), http::escape(object.key),
                            http::escape(generation)),
         .headers = {{"Range", fmt::format("bytes={}-{}", offset, offset + count - 1)}, {"Accept-Encoding", "gzip"}}});
    if (response.status == kNotFound) return std::nullopt;
    if (!response.ok()) throw Withheld(describe("read", object.key, response));
    if (response.body.size() == count) return std::move(response.body);
    if (response.body.size() == object.size) return response.body.substr(offset, count);
    throw Unavailable(fmt::format("got {} bytes of {} instead of {}", response.body.size(), quote(object.key), count));
  }

 private:
  std::string objects_url(std::string_view api) const {
    return fmt::format("{}{}/storage/v1/b/{}/o", endpoint_, api, name_);
  }

  // One try. Passing trouble is thrown as Unavailable.
  http::Response send(const std::string& key, http::Request request) {
    request.repeatable = true;
    // Not sooner, because Arrow reads with kinds of credentials that these do not know.
    if (!is_emulator_) std::call_once(credentials_found_, [&] { credentials_ = http::google_credentials(); });
    http::Response response = clients_.lend([&](http::Client& client) {
      return credentials_ ? credentials_->send(client, std::move(request)) : client.send(request);
    });
    if (is_passing_trouble(response.status)) throw Unavailable(describe("reach", key, response));
    return response;
  }

  // Returns the answer that ended the upload.
  http::Response create_in_parts(const Upload& upload, const std::string& start_url) {
    http::Response response = send(upload.key, {"POST", start_url, {{"Content-Type", "application/json"}}, "{}"});
    if (!response.ok()) return response;
    // Only the session's path is taken, so that credentials go to no host but the endpoint.
    const std::string location = response.header("location").value_or("");
    const size_t path = location.find("/upload/");
    if (path == std::string::npos) throw Unavailable(describe("write", upload.key, response));

    for (uint64_t offset = 0; offset < upload.size;) {
      const size_t count = std::min<uint64_t>(kUploadPartBytes, upload.size - offset);
      const std::string range = fmt::format("bytes {}-{}/{}", offset, offset + count - 1, upload.size);
      response = send(
          upload.key,
          {"PUT", endpoint_ + location.substr(path), {kBytes, {"Content-Range", range}}, upload.read(offset, count)});
      if (response.status == kNotFound || response.status == kGone) break;
      if (response.status != kResumeIncomplete) return response;
      if (bytes_stored(response) <= offset) break;
      offset = bytes_stored(response);
    }
    throw Unavailable(describe("write", upload.key, response));
  }

  std::string describe(std::string_view action, const std::string& key, const http::Response& response) const {
    std::string said = fmt::format("the server answered {}", response.status);
    const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
    if (const Json::json_pointer message("/error/message"); body.contains(message) && body.at(message).is_string()) {
      said += fmt::format(" ({})", body.at(message).get<std::string>());
    }
    if (credentials_ && (response.status == 401 || response.status == kForbidden)) {
      said += ". The credentials are " + credentials_->description();
    }
    return printable(
        fmt::format("cannot {} '{}': {}.", action, Address{Address::Service::kGcs, name_, key}.url(), said));
  }

  std::string name_;
  std::string endpoint_;
  bool is_emulator_;
  std::once_flag credentials_found_;
  std::shared_ptr<http::Credentials> credentials_;
  ClientPool clients_;
};

}  // namespace

std::unique_ptr<Direct> make_gcs_direct(const std::string& bucket, const GcsSettings& settings) {
  return std::make_unique<GcsDirect>(bucket, settings);
}

}  // namespace filedge::cloud
