#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>

#include "base/base64.h"
#include "base/log.h"
#include "cloud/s3/s3_session.h"
#include "cloud/s3/xml.h"

namespace filedge::cloud {
namespace {

constexpr uint64_t kMostParts = 10'000;
constexpr int kNotFound = 404;
constexpr int kPreconditionFailed = 412;

// A bucket with Object Lock refuses bytes that come without their MD5.
S3Call put_call(const std::string& key, std::string bytes) {
  S3Call call{.method = "PUT", .key = key, .headers = {{"content-type", "application/octet-stream"}}};
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest, &size, EVP_md5(), nullptr) == 1) {
    call.headers["content-md5"] = to_base64(std::string(digest, digest + size));
  }
  call.body = std::move(bytes);
  return call;
}

class S3Direct final : public Direct {
 public:
  S3Direct(const std::string& bucket, const S3Settings& settings) : session_(bucket, settings) {}

  bool create(const Upload& upload) override {
    if (upload.size > kUploadPartBytes) return create_in_parts(upload);
    S3Call call = put_call(upload.key, upload.read(0, upload.size));
    call.headers["if-none-match"] = "*";
    return was_created(upload.key, session_.send(call));
  }

  bool remove(const Object& object) override {
    const http::Response response =
        session_.send({.method = "DELETE", .key = object.key, .headers = {{"if-match", object.version}}});
    if (response.status == kPreconditionFailed) return false;
    if (response.ok() || response.status == kNotFound) return true;
    throw Unavailable(session_.describe(object.key, response, "remove"), Unavailable::Retry::kPointless);
  }

 private:
  http::Response expect_ok(const std::string& key, http::Response response) const {
    if (!response.ok()) throw Unavailable(session_.describe(key, response), Unavailable::Retry::kPointless);
    return response;
  }

  bool was_created(const std::string& key, const http::Response& response) const {
    return response.status != kPreconditionFailed && expect_ok(key, response).ok();
  }

  bool create_in_parts(const Upload& upload) {
    const http::Response begun = session_.send({.method = "POST",
                                                .key = upload.key,
                                                .query = {{"uploads", ""}},
                                                .headers = {{"content-type", "application/octet-stream"}}});
    const std::string id = element_text(expect_ok(upload.key, begun).body, "InitiateMultipartUploadResult/UploadId");
    if (id.empty()) throw Unavailable(session_.describe(upload.key, begun));
    try {
      if (complete(upload, id, send_parts(upload, id))) return true;
    } catch (const Unavailable&) {
      abandon(upload.key, id);
      throw;
    }
    abandon(upload.key, id);
    return false;
  }

  // Returns the list of parts, as XML.
  std::string send_parts(const Upload& upload, const std::string& id) {
    const uint64_t part_bytes = std::max<uint64_t>(kUploadPartBytes, upload.size / kMostParts + 1);
    std::string parts;
    for (uint64_t offset = 0; offset < upload.size; offset += part_bytes) {
      const std::string number = std::to_string(offset / part_bytes + 1);
      S3Call call = put_call(upload.key, upload.read(offset, std::min(part_bytes, upload.size - offset)));
      call.query = {{"partNumber", number}, {"uploadId", id}};
      parts += fmt::format(
          "<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", number,
          expect_ok(upload.key, patiently([&] { return session_.send(call); })).header("etag").value_or(""));
    }
    return "<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>";
  }

  // Not repeated by itself: after a conflict or a lost answer the upload's id is spent.
  bool complete(const Upload& upload, const std::string& id, std::string parts) {
    S3Call call{"POST", upload.key, {{"uploadId", id}}, {{"content-type", "application/xml"}}, std::move(parts)};
    call.headers["if-none-match"] = "*";
    const http::Response response = session_.send(call);
    if (!was_created(upload.key, response)) return false;
    // The status is sent before the work is done, so a failure may follow a 200.
    if (element_text(response.body, "CompleteMultipartUploadResult/ETag").empty()) {
      throw Unavailable(session_.describe(upload.key, response));
    }
    return true;
  }

  void abandon(const std::string& key, const std::string& id) {
    try {
      session_.send({.method = "DELETE", .key = key, .query = {{"uploadId", id}}});
    } catch (const Unavailable& failure) {
      log::write(log::Level::kDebug, "store.abandon", failure.what());
    }
  }

  S3Session session_;
};

}  // namespace

std::unique_ptr<Direct> make_s3_direct(const std::string& bucket, const S3Settings& settings) {
  return std::make_unique<S3Direct>(bucket, settings);
}

}  // namespace filedge::cloud
