#include <fmt/format.h>
#include <google/cloud/storage/client.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/http/authorities.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/bucket/address.h"
#include "store/bucket/bucket.h"
#include "store/read_ahead.h"
#include "store/store.h"

namespace filedge::store {
namespace {

namespace cloud = google::cloud;
namespace gcs = google::cloud::storage;
using Code = cloud::StatusCode;

cloud::Options settings() {
  using std::chrono_literals::operator""ms;
  cloud::Options options;
  if (const auto ca_file = http::certificate_authorities_file()) options.set<cloud::CARootsFilePathOption>(*ca_file);
  if (const auto host = environment_variable("STORAGE_EMULATOR_HOST")) {
    options.set<gcs::RestEndpointOption>(
        checked_endpoint(is_remote(*host) ? *host : "http://" + *host, "STORAGE_EMULATOR_HOST"));
    options.set<cloud::UnifiedCredentialsOption>(cloud::MakeInsecureCredentials());
  } else {
    constexpr const char* kVariable = "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE";
    const std::string url =
        checked_endpoint(environment_variable(kVariable).value_or("https://storage.googleapis.com"), kVariable);
    options.set<cloud::UnifiedCredentialsOption>(cloud::MakeGoogleDefaultCredentials(options));
    options.set<gcs::RestEndpointOption>(url.substr(0, url.rfind("/storage/v1")));
  }
  // Only enough that one page's trouble does not start a whole listing again.
  return options.set<gcs::RetryPolicyOption>(gcs::LimitedErrorCountRetryPolicy(2).clone())
      .set<gcs::BackoffPolicyOption>(gcs::ExponentialBackoffPolicy(50ms, 200ms, 2).clone());
}

Object object_of(const gcs::ObjectMetadata& metadata) {
  const auto created = std::chrono::floor<std::chrono::seconds>(metadata.time_created().time_since_epoch());
  return {metadata.name(), metadata.size(), created.count(), std::to_string(metadata.generation())};
}

class GcsBucket final : public Bucket {
 public:
  explicit GcsBucket(std::string name) : name_(std::move(name)), client_(settings()) {}

  Listing list(const std::string& prefix, bool is_deep) override {
    Listing listing;
    for (const auto& item :
         client_.ListObjectsAndPrefixes(name_, gcs::Prefix(prefix), is_deep ? gcs::Delimiter() : gcs::Delimiter("/"))) {
      check("list", prefix, item.status());
      if (const auto* metadata = absl::get_if<gcs::ObjectMetadata>(&*item)) {
        listing.objects.push_back(object_of(*metadata));
      } else {
        listing.prefixes.push_back(absl::get<std::string>(*item));
      }
    }
    return listing;
  }

  std::optional<Object> find(const std::string& key) override {
    const auto metadata = client_.GetObjectMetadata(name_, key);
    if (metadata.status().code() == Code::kNotFound) return std::nullopt;
    check("read", key, metadata.status());
    return object_of(*metadata);
  }

  std::unique_ptr<Download> download(const Object& object) override { return std::make_unique<Stream>(*this, object); }

  bool create(const std::string& key, const Input& contents) override {
    const cloud::Status status =
        contents.size() > kUploadPartBytes
            ? create_in_parts(key, contents)
            : client_.InsertObject(name_, key, read_up_to(contents, kUploadPartBytes), gcs::IfGenerationMatch(0))
                  .status();
    if (status.code() == Code::kFailedPrecondition) return false;
    check("write", key, status);
    return true;
  }

  bool remove(const std::string& key, const std::optional<std::string>& tag) override {
    const cloud::Status status =
        client_.DeleteObject(name_, key, tag ? gcs::IfGenerationMatch(std::stoll(*tag)) : gcs::IfGenerationMatch());
    if (status.code() == Code::kFailedPrecondition) return false;
    if (status.code() != Code::kNotFound) check("remove", key, status);
    return true;
  }

 private:
  class Stream final : public Download {
   public:
    Stream(GcsBucket& bucket, Object object) : bucket_(bucket), object_(std::move(object)) {}

    bool is_stream() const override { return true; }

    std::optional<std::string> read(uint64_t offset, size_t count) override {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(position_, std::nullopt) != offset) {
        // Unless gzip is accepted, an object that is stored with Content-Encoding: gzip is sent unpacked.
        stream_ = bucket_.client_.ReadObject(
            bucket_.name_, object_.key, gcs::Generation(std::stoll(object_.tag)), gcs::AcceptEncodingGzip(),
            offset > 0 ? gcs::ReadFromOffset(static_cast<int64_t>(offset)) : gcs::ReadFromOffset());
      }
      std::string bytes(count, '\0');
      stream_.read(bytes.data(), std::ssize(bytes));
      if (stream_.status().code() == Code::kNotFound) return std::nullopt;
      bucket_.check("read", object_.key, stream_.status());
      if (stream_.gcount() != std::ssize(bytes))
        bucket_.check("read", object_.key, cloud::Status(Code::kUnavailable, "it was cut short"));
      if (offset + count < object_.size) {
        position_ = offset + count;
      } else {
        // At its end the connection is free for another object.
        stream_.peek();
        bucket_.check("read", object_.key, std::exchange(stream_, {}).status());
      }
      return bytes;
    }

   private:
    GcsBucket& bucket_;
    Object object_;
    std::mutex mutex_;
    gcs::ObjectReadStream stream_;
    std::optional<uint64_t> position_;  // of a stream that can be read on
  };

  cloud::Status create_in_parts(const std::string& key, const Input& contents) {
    // Or destroying the stream would publish what it has so far.
    auto stream = client_.WriteObject(name_, key, gcs::IfGenerationMatch(0), gcs::AutoFinalizeDisabled());
    read_ahead(contents, [](std::string_view) {}, [&](std::string_view piece) { stream << piece; });
    if (!stream.last_status().ok()) return stream.last_status();
    if (!stream) return cloud::Status(Code::kUnavailable, "the upload failed");
    stream.Close();
    return stream.metadata().status();
  }

  void check(std::string_view action, const std::string& key, const cloud::Status& status) const {
    if (status.ok()) return;
    const std::string message =
        printable(fmt::format("cannot {} 'gs://{}/{}': {}", action, name_, key, trim(status.message())));
    if (action == "read" && status.code() == Code::kPermissionDenied) throw Withheld(message);
    const bool is_lasting =
        std::ranges::count(std::array{Code::kNotFound, Code::kPermissionDenied, Code::kInvalidArgument},
                           status.code()) > 0;
    throw Unavailable(message, is_lasting ? Unavailable::Retry::kPointless : Unavailable::Retry::kWorthwhile);
  }

  std::string name_;
  gcs::Client client_;
};

}  // namespace
}  // namespace filedge::store

filedge::store::Bucket* filedge_open_bucket(const std::string& name) { return new filedge::store::GcsBucket(name); }
