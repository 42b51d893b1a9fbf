// Arrow's file systems, and the cloud SDKs under them. They are slow to load, so they live in a module that only a
// bucket's URL brings in.
#pragma once

#include <memory>

#include "cloud/object.h"

namespace filedge::cloud {

// One bucket. Safe from several threads. Calls give up soon, with Unavailable, and are then safe to repeat.
class Store {
 public:
  virtual ~Store() = default;

  // `folder` is a key without a final '/', or empty.
  virtual Listing list(const std::string& folder, Depth depth) = 0;
  // Downloads nothing. Also throws Withheld.
  virtual std::optional<Object> find(const std::string& key) = 0;
  // Null if there is no such object. It and the Reader also throw Withheld.
  virtual std::unique_ptr<Reader> open(const std::string& key) = 0;
  virtual void put(const Upload& upload) = 0;
  virtual void remove(const std::string& key) = 0;
};

struct AwsKeys {
  std::string id;  // empty if none were found
  std::string secret;
  std::string session_token;
  std::string problem;  // why none were found, as sentences
};

struct S3Settings {
  std::string endpoint;  // a URL; empty for Amazon's own
  std::string region;
  std::string ca_file;
};

struct GcsSettings {
  std::string endpoint;  // a URL
  bool is_emulator = false;
};

// Safe from several threads.
class Sdks {
 public:
  virtual ~Sdks() = default;

  virtual std::unique_ptr<Store> open_s3(const std::string& bucket, const S3Settings& settings) = 0;
  virtual std::unique_ptr<Store> open_gcs(const std::string& bucket, const GcsSettings& settings) = 0;

  // The endpoint and region, as far as the AWS profile gives them.
  virtual S3Settings aws_profile() = 0;
  // Renews temporary keys before they expire.
  virtual AwsKeys aws_keys() = 0;
  // The next keys are looked for from the start.
  virtual void forget_aws_keys() = 0;
};

// Throws ConfigError if the module cannot be loaded.
Sdks& sdks();

}  // namespace filedge::cloud

// The module's entry point.
extern "C" [[gnu::visibility("default")]] filedge::cloud::Sdks* filedge_start_sdks(const char* ca_file);
