#include "cloud/bucket.h"

#include <fmt/format.h>

#include <atomic>
#include <map>

#include "base/secret.h"
#include "base/text.h"
#include "cloud/direct_internal.h"

namespace filedge::cloud {
namespace {

std::atomic<double> patience = 30;

std::string checked_endpoint(std::string url, std::string_view source) {
  if (!http::origin_of(url) || http::has_credentials(url)) {
    throw ConfigError(fmt::format("{} must be an http:// or https:// URL, without a user or password.", source));
  }
  while (url.ends_with('/')) url.pop_back();
  return url;
}

S3Settings s3_settings() {
  S3Settings settings = sdks().aws_profile();
  const char* source = "the AWS profile's endpoint_url";
  for (const char* variable : {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"}) {
    if (const auto url = environment_variable(variable))
      std::tie(settings.endpoint, source) = std::pair(*url, variable);
  }
  if (!settings.endpoint.empty()) settings.endpoint = checked_endpoint(settings.endpoint, source);

  for (const char* variable : {"AWS_DEFAULT_REGION", "AWS_REGION"}) {
    settings.region = environment_variable(variable).value_or(settings.region);
  }
  if (settings.region.empty()) settings.region = "us-east-1";
  if (!fits_a_host_name(ascii_lower(settings.region)))
    throw ConfigError(quote(settings.region) + " is not an AWS region.");
  settings.ca_file = environment_variable("AWS_CA_BUNDLE").value_or("");
  return settings;
}

GcsSettings gcs_settings() {
  if (const auto host = environment_variable("STORAGE_EMULATOR_HOST")) {
    return {checked_endpoint(is_url(*host) ? *host : "http://" + *host, "STORAGE_EMULATOR_HOST"), true};
  }
  constexpr const char* kVariable = "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE";
  const std::string url =
      checked_endpoint(environment_variable(kVariable).value_or("https://storage.googleapis.com"), kVariable);
  return {url.substr(0, url.rfind("/storage/v1"))};
}

class PatientReader final : public Reader {
 public:
  PatientReader(std::unique_ptr<Reader> reader, Direct& direct) : reader_(std::move(reader)), direct_(direct) {}

  const Object& object() const override { return reader_->object(); }
  bool is_stream() const override { return reader_->is_stream(); }

  std::optional<std::string> read(uint64_t offset, size_t count) override {
    const std::optional<std::string> generation = reader_->transcoded_generation();
    return patiently([&] {
      return generation ? direct_.read_as_stored(object(), *generation, offset, count) : reader_->read(offset, count);
    });
  }

 private:
  std::unique_ptr<Reader> reader_;
  Direct& direct_;
};

}  // namespace

Bucket::Bucket(const Address& address) {
  if (address.service == Address::Service::kS3) {
    const S3Settings settings = s3_settings();
    store_ = sdks().open_s3(address.bucket, settings);
    direct_ = make_s3_direct(address.bucket, settings);
  } else {
    const GcsSettings settings = gcs_settings();
    store_ = sdks().open_gcs(address.bucket, settings);
    direct_ = make_gcs_direct(address.bucket, settings);
  }
}

Bucket::~Bucket() = default;

Listing Bucket::list(const std::string& folder, Depth depth) {
  return patiently([&] { return store_->list(folder, depth); });
}

std::optional<Object> Bucket::find(const std::string& key) {
  return patiently([&] { return store_->find(key); });
}

std::unique_ptr<Reader> Bucket::open(const std::string& key) {
  std::unique_ptr<Reader> reader = patiently([&] { return store_->open(key); });
  return reader ? std::make_unique<PatientReader>(std::move(reader), *direct_) : nullptr;
}

void Bucket::put(const Upload& upload) {
  patiently([&] { store_->put(upload); });
}

bool Bucket::create(const Upload& upload) {
  return patiently([&] { return direct_->create(upload); });
}

void Bucket::remove(const std::string& key) {
  patiently([&] { store_->remove(key); });
}

bool Bucket::remove_version(const std::string& key, const std::string& version) {
  return patiently([&] {
    // Some servers that speak S3 take no notice of a condition on a deletion.
    const std::optional<Object> object = store_->find(key);
    return !object || (object->version == version && direct_->remove(*object));
  });
}

Bucket& bucket_at(const Address& address) {
  static std::mutex mutex;
  // Never destroyed: at exit, the libraries under the connections may be gone first.
  static auto& buckets = *new std::map<std::pair<Address::Service, std::string>, Bucket>();
  const std::scoped_lock lock(mutex);
  return buckets.try_emplace({address.service, address.bucket}, address).first->second;
}

void set_patience(double seconds) { patience = seconds; }

double patience_seconds() { return patience; }

}  // namespace filedge::cloud
