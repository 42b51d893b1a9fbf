#include "cloud/module/arrow_store.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "base/time.h"
#include "cloud/module/aws_keys.h"

namespace filedge::cloud {
namespace {

using arrow::Status;
using ArrowFile = std::shared_ptr<arrow::io::RandomAccessFile>;

constexpr const char* kNoSuchBucket = "there is no such bucket";

// Arrow has one kind of error for all that a server says, so the cause is only in the text.
bool mentions(const Status& status, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return status.message().find(word) != std::string::npos; });
}

bool says_absent(const Status& status) {
  return status.message().starts_with("Path does not exist") ||
         mentions(status, {"AWS Error NO_SUCH_KEY", "AWS Error RESOURCE_NOT_FOUND", "Status(NOT_FOUND"});
}

bool says_withheld(const Status& status) {
  return mentions(status, {"AWS Error ACCESS_DENIED", "AWS Error INVALID_OBJECT_STATE", "Status(PERMISSION_DENIED",
                           "Empty path component"});
}

bool says_bad_keys(const Status& status) {
  return mentions(status, {"AWS Error INVALID_ACCESS_KEY_ID", "AWS Error SIGNATURE_DOES_NOT_MATCH"});
}

bool is_lasting(const Status& status) {
  return says_absent(status) || says_withheld(status) || says_bad_keys(status) ||
         mentions(status, {"AWS Error NO_SUCH_BUCKET", "HTTP status 301", "HTTP status 403", "Status(INVALID_ARGUMENT",
                           kNoSuchBucket});
}

Object gcs_object(const std::string& key, int64_t size, int64_t created_micros) {
  return {key, static_cast<uint64_t>(size), created_micros / kMicrosPerSecond, std::to_string(created_micros)};
}

bool is_same(const std::optional<Object>& now, const Object& before) {
  return now && now->version == before.version && now->modified_seconds == before.modified_seconds;
}

class ArrowStore final : public Store {
 public:
  ArrowStore(Address bucket, std::shared_ptr<arrow::fs::FileSystem> files)
      : bucket_(std::move(bucket)), files_(std::move(files)) {}

  Listing list(const std::string& folder, Depth depth) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = path_of(folder);
    selector.recursive = depth == Depth::kAll;
    selector.allow_not_found = true;
    Listing listing;
    for (const arrow::fs::FileInfo& info : checked("list", folder, files_->GetFileInfo(selector))) {
      std::string key = info.path().substr(std::min(info.path().size(), bucket_.bucket.size() + 1));
      if (info.IsFile()) {
        const auto modified = std::chrono::floor<std::chrono::seconds>(info.mtime().time_since_epoch());
        listing.objects.push_back({std::move(key), static_cast<uint64_t>(info.size()), modified.count()});
      } else {
        listing.folders.push_back(std::move(key));
      }
    }
    if (listing.objects.empty() && listing.folders.empty()) refuse_if_bucket_is_absent();
    return listing;
  }

  std::optional<Object> find(const std::string& key) override {
    if (is_s3()) {
      const std::unique_ptr<Reader> reader = open(key);
      return reader ? std::optional(reader->object()) : std::nullopt;
    }
    const arrow::fs::FileInfo info = checked("read", key, files_->GetFileInfo(path_of(key)));
    if (!info.IsFile()) return std::nullopt;
    const auto created = std::chrono::floor<std::chrono::microseconds>(info.mtime().time_since_epoch());
    return gcs_object(key, info.size(), created.count());
  }

  std::unique_ptr<Reader> open(const std::string& key) override {
    Opened opened = open_file(key);
    if (!opened.file) return nullptr;
    if (is_s3()) return std::make_unique<S3Reader>(*this, std::move(opened));
    return std::make_unique<GcsReader>(*this, std::move(opened));
  }

  void put(const Upload& upload) override {
    const auto stream = checked("write", upload.key, files_->OpenOutputStream(path_of(upload.key)));
    try {
      for (uint64_t offset = 0; offset < upload.size; offset += kUploadPartBytes) {
        const std::string part = upload.read(offset, std::min<uint64_t>(kUploadPartBytes, upload.size - offset));
        check("write", upload.key, stream->Write(part));
      }
      check("write", upload.key, stream->Close());
    } catch (...) {
      // Destroying the stream would publish what it has so far.
      std::ignore = stream->Abort();
      throw;
    }
  }

  void remove(const std::string& key) override {
    if (const Status status = files_->DeleteFile(path_of(key)); !says_absent(status)) check("remove", key, status);
  }

 private:
  struct Opened {
    ArrowFile file;
    Object object;
    std::optional<std::string> transcoded_generation;
  };

  // Each read is a request for whatever the key holds by then, so each is followed by a look at the key.
  class S3Reader final : public Reader {
   public:
    S3Reader(ArrowStore& store, Opened opened) : store_(store), opened_(std::move(opened)) {}

    const Object& object() const override { return opened_.object; }

    std::optional<std::string> read(uint64_t offset, size_t count) override {
      std::string bytes(count, '\0');
      const auto got = opened_.file->ReadAt(static_cast<int64_t>(offset), std::ssize(bytes), bytes.data());
      if (!is_same(store_.find(object().key), object())) return std::nullopt;
      store_.check_download(object().key, got, count);
      return bytes;
    }

   private:
    ArrowStore& store_;
    Opened opened_;
  };

  // Opening has begun a download of one whole generation. Reading on in it costs no further request.
  class GcsReader final : public Reader {
   public:
    GcsReader(ArrowStore& store, Opened opened) : store_(store), opened_(std::move(opened)) {}

    const Object& object() const override { return opened_.object; }
    bool is_stream() const override { return true; }
    std::optional<std::string> transcoded_generation() const override { return opened_.transcoded_generation; }

    std::optional<std::string> read(uint64_t offset, size_t count) override {
      const std::scoped_lock lock(mutex_);
      // It is put back only after a good read.
      ArrowFile file = std::move(opened_.file);
      if (!file) {
        Opened again = store_.open_file(object().key);
        if (!again.file || !is_same(again.object, object())) return std::nullopt;
        file = std::move(again.file);
        position_ = 0;
      }
      std::string bytes(count, '\0');
      const Status sought = offset == position_ ? Status::OK() : file->Seek(static_cast<int64_t>(offset));
      const auto got = sought.ok() ? file->Read(std::ssize(bytes), bytes.data()) : sought;
      if ((!got.ok() || *got != std::ssize(bytes)) && !is_same(store_.find(object().key), object()))
        return std::nullopt;
      store_.check_download(object().key, got, count);
      opened_.file = std::move(file);
      position_ = offset + count;
      return bytes;
    }

   private:
    ArrowStore& store_;
    std::mutex mutex_;
    Opened opened_;  // its file is guarded by mutex_
    uint64_t position_ = 0;
  };

  // Without a file if there is no such object.
  Opened open_file(const std::string& key) const {
    auto result = files_->OpenInputFile(path_of(key));
    if (says_absent(result.status())) return {};
    const ArrowFile file = checked("read", key, std::move(result));
    const int64_t size = checked("read", key, file->GetSize());
    const auto metadata = checked("read", key, file->ReadMetadata());
    const auto field = [&](const char* name) { return metadata ? metadata->Get(name).ValueOr("") : ""; };
    const std::optional<int64_t> micros = parse_timestamp(field(is_s3() ? "Last-Modified" : "timeCreated"));
    if (!micros || field(is_s3() ? "ETag" : "generation").empty()) {
      throw Withheld(fmt::format("cannot read {}: the store does not say which version it is.", quote(path_of(key))));
    }
    if (is_s3()) return {file, {key, static_cast<uint64_t>(size), *micros / kMicrosPerSecond, field("ETag")}};
    return {file, gcs_object(key, size, *micros),
            field("Content-Encoding") == "gzip" ? std::optional(field("generation")) : std::nullopt};
  }

  void check_download(const std::string& key, const arrow::Result<int64_t>& got, size_t wanted) const {
    // Arrow drops the reason why a download from GCS did not start, and says only that the file is closed.
    if (got.ok() ? static_cast<size_t>(*got) != wanted : got.status().IsInvalid()) {
      check("read", key, Status::IOError("the download failed, or was cut short"));
    }
    check("read", key, got.status());
  }

  bool is_s3() const { return bucket_.service == Address::Service::kS3; }
  std::string path_of(const std::string& key) const {
    return key.empty() ? bucket_.bucket : bucket_.bucket + "/" + key;
  }

  // Arrow lists a missing bucket as an empty one. Whoever may list only a prefix is refused this look, which is fine.
  void refuse_if_bucket_is_absent() const {
    const auto info = files_->GetFileInfo(bucket_.bucket);
    if (info.ok() && info->type() == arrow::fs::FileType::NotFound) check("list", "", Status::IOError(kNoSuchBucket));
  }

  void check(std::string_view action, const std::string& key, const Status& status) const {
    if (status.ok()) return;
    std::string message = printable(
        fmt::format("cannot {} '{}://{}': {}", action, is_s3() ? "s3" : "gs", path_of(key), trim(status.message())));
    if (is_s3() && (says_bad_keys(status) || mentions(status, {"ACCESS_DENIED", "Token", "HTTP status 400"}))) {
      if (const AwsKeys keys = current_aws_keys(); keys.id.empty()) message += " " + keys.problem;
      drop_aws_keys();
    }
    if (action == "read" && says_withheld(status)) throw Withheld(message);
    throw Unavailable(message, is_lasting(status) ? Unavailable::Retry::kPointless : Unavailable::Retry::kWorthwhile);
  }

  template <typename T>
  T checked(std::string_view action, const std::string& key, arrow::Result<T> result) const {
    check(action, key, result.status());
    return std::move(result).ValueUnsafe();
  }

  Address bucket_;
  std::shared_ptr<arrow::fs::FileSystem> files_;
};

}  // namespace

std::unique_ptr<Store> make_arrow_store(Address bucket, std::shared_ptr<arrow::fs::FileSystem> files) {
  return std::make_unique<ArrowStore>(std::move(bucket), std::move(files));
}

}  // namespace filedge::cloud
