#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/text.h"
#include "store/bucket/bucket.h"
#include "store/s3/session.h"

namespace filedge::store {
namespace {

namespace model = Aws::S3::Model;
using Aws::S3::S3Client;
using Status = Aws::Http::HttpResponseCode;

constexpr const char* kBytes = "application/octet-stream";

template <typename Outcome>
bool has_status(const Outcome& outcome, Status status) {
  return !outcome.IsSuccess() && outcome.GetError().GetResponseCode() == status;
}

// A bucket with Object Lock refuses bytes that come without their MD5.
template <typename Request>
Request with_body(Request request, const Input& contents, uint64_t offset, uint64_t most) {
  std::string bytes(std::min(most, contents.size() - offset), '\0');
  contents.read_at(offset, bytes);
  request.SetContentMD5(Aws::Utils::HashingUtils::Base64Encode(Aws::Utils::HashingUtils::CalculateMD5(bytes)));
  request.SetContentType(kBytes);
  request.SetBody(std::make_shared<std::stringstream>(std::move(bytes)));
  return request;
}

class S3Bucket final : public Bucket {
 public:
  explicit S3Bucket(const std::string& name) : name_(name), session_(name) {}

  Listing list(const std::string& prefix, bool is_deep) override {
    auto request = model::ListObjectsV2Request().WithBucket(name_).WithPrefix(prefix);
    if (!is_deep) request.SetDelimiter("/");
    Listing listing;
    while (true) {
      const auto page = checked("list", prefix, send(&S3Client::ListObjectsV2, request));
      for (const model::Object& each : page.GetContents()) {
        listing.objects.push_back(
            {each.GetKey(), static_cast<uint64_t>(each.GetSize()), each.GetLastModified().Seconds()});
      }
      for (const model::CommonPrefix& each : page.GetCommonPrefixes()) listing.prefixes.push_back(each.GetPrefix());
      if (!page.GetIsTruncated()) return listing;
      request.SetContinuationToken(page.GetNextContinuationToken());
    }
  }

  std::optional<Object> find(const std::string& key) override {
    auto outcome = send(&S3Client::HeadObject, about<model::HeadObjectRequest>(key));
    if (has_status(outcome, Status::NOT_FOUND)) return std::nullopt;
    const auto head = checked("read", key, std::move(outcome));
    if (head.GetETag().empty())
      throw Withheld(fmt::format("cannot read {}: the store does not say which version it is.", quote(key)));
    return Object{key, static_cast<uint64_t>(head.GetContentLength()), head.GetLastModified().Seconds(),
                  head.GetETag()};
  }

  std::unique_ptr<Download> download(const Object& object) override { return std::make_unique<Ranges>(*this, object); }

  bool create(const std::string& key, const Input& contents) override {
    if (contents.size() > kUploadPartBytes) return create_in_parts(key, contents);
    return was_created(key, session_.send([&](const S3Client& client) {
      return client.PutObject(
          with_body(about<model::PutObjectRequest>(key).WithIfNoneMatch("*"), contents, 0, kUploadPartBytes));
    }));
  }

  bool remove(const std::string& key, const std::optional<std::string>& tag) override {
    auto request = about<model::DeleteObjectRequest>(key);
    if (tag) request.SetIfMatch(*tag);
    auto outcome = send(&S3Client::DeleteObject, request);
    if (has_status(outcome, Status::PRECONDITION_FAILED)) return false;
    if (!has_status(outcome, Status::NOT_FOUND)) checked("remove", key, std::move(outcome));
    return true;
  }

 private:
  class Ranges final : public Download {
   public:
    Ranges(S3Bucket& bucket, Object object) : bucket_(bucket), object_(std::move(object)) {}

    std::optional<std::string> read(uint64_t offset, size_t count) override {
      auto request = bucket_.about<model::GetObjectRequest>(object_.key);
      request.WithIfMatch(object_.tag).SetRange(fmt::format("bytes={}-{}", offset, offset + count - 1));
      auto outcome = bucket_.send(&S3Client::GetObject, request);
      for (const Status replaced :
           {Status::PRECONDITION_FAILED, Status::NOT_FOUND, Status::REQUESTED_RANGE_NOT_SATISFIABLE}) {
        if (has_status(outcome, replaced)) return std::nullopt;
      }
      const auto part = bucket_.checked("read", object_.key, std::move(outcome));
      if (part.GetETag() != object_.tag) return std::nullopt;
      std::string bytes(count, '\0');
      if (part.GetContentLength() == std::ssize(bytes) && part.GetBody().read(bytes.data(), std::ssize(bytes)))
        return bytes;
      throw Unavailable(
          fmt::format("cannot read {}: the store sent other bytes than were asked for.", quote(object_.key)));
    }

   private:
    S3Bucket& bucket_;
    Object object_;
  };

  template <typename Request>
  Request about(const std::string& key) const {
    // The SDK would drop the empty part, and so ask for another object.
    if (key.starts_with('/') || key.find("//") != std::string::npos) {
      throw Withheld(fmt::format("cannot reach {}: a folder in its key has no name. Rename it.", quote(key)));
    }
    return Request().WithBucket(name_).WithKey(key);
  }

  template <typename Outcome, typename Request>
  Outcome send(Outcome (S3Client::*call)(const Request&) const, const Request& request) {
    return session_.send([&](const S3Client& client) { return (client.*call)(request); });
  }

  template <typename Result>
  Result checked(std::string_view action, const std::string& key,
                 Aws::Utils::Outcome<Result, Aws::S3::S3Error> outcome) const {
    if (!outcome.IsSuccess()) session_.fail(action, key, outcome.GetError());
    return outcome.GetResultWithOwnership();
  }

  template <typename Outcome>
  bool was_created(const std::string& key, Outcome outcome) const {
    if (has_status(outcome, Status::PRECONDITION_FAILED)) return false;
    checked("write", key, std::move(outcome));
    return true;
  }

  bool create_in_parts(const std::string& key, const Input& contents) {
    const auto start = about<model::CreateMultipartUploadRequest>(key).WithContentType(kBytes);
    const std::string id = checked("write", key, send(&S3Client::CreateMultipartUpload, start)).GetUploadId();
    const auto abandon = [&] {
      send(&S3Client::AbortMultipartUpload, about<model::AbortMultipartUploadRequest>(key).WithUploadId(id));
    };
    try {
      auto end = about<model::CompleteMultipartUploadRequest>(key);
      end.WithUploadId(id).WithIfNoneMatch("*").SetMultipartUpload(send_parts(key, id, contents));
      if (was_created(key, send(&S3Client::CompleteMultipartUpload, end))) return true;
    } catch (const Unavailable&) {
      abandon();
      throw;
    }
    abandon();
    return false;
  }

  model::CompletedMultipartUpload send_parts(const std::string& key, const std::string& id, const Input& contents) {
    constexpr uint64_t kMostParts = 10'000;
    const uint64_t part_bytes = std::max<uint64_t>(kUploadPartBytes, contents.size() / kMostParts + 1);
    model::CompletedMultipartUpload parts;
    for (uint64_t offset = 0; offset < contents.size(); offset += part_bytes) {
      const int number = static_cast<int>(offset / part_bytes + 1);
      const auto request = about<model::UploadPartRequest>(key).WithUploadId(id).WithPartNumber(number);
      const auto sent = checked("write", key, session_.send([&](const S3Client& client) {
        return client.UploadPart(with_body(request, contents, offset, part_bytes));
      }));
      parts.AddParts(model::CompletedPart().WithPartNumber(number).WithETag(sent.GetETag()));
    }
    return parts;
  }

  std::string name_;
  S3Session session_;
};

}  // namespace
}  // namespace filedge::store

filedge::store::Bucket* filedge_open_bucket(const std::string& name) { return new filedge::store::S3Bucket(name); }
