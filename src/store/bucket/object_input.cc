#include "store/bucket/object_input.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <mutex>

#include "base/file.h"
#include "base/retry.h"
#include "base/scratch_file.h"
#include "store/bucket/bucket_store.h"

namespace filedge::store {
namespace {

constexpr size_t kMostPartsAhead = 5;

void write_at(const File& file, uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(file.descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw FileError("write", file.path(), errno);
    bytes.remove_prefix(count);
    offset += count;
  }
}

class SpooledObject final : public StoredInput {
 public:
  SpooledObject(std::string url, Version version, std::unique_ptr<Download> download)
      : url_(std::move(url)),
        version_(std::move(version)),
        download_(std::move(download)),
        parts_((size() + kObjectPartBytes - 1) / kObjectPartBytes) {
    if (size() > kLargestObjectInMemory) spool_ = new_scratch_file();
  }

  const std::string& path() const override { return url_; }
  uint64_t size() const override { return version_.stamp.size; }
  const Version& version() const override { return version_; }

  size_t read_at(uint64_t offset, std::span<char> buffer) const override {
    const size_t count = std::min<uint64_t>(buffer.size(), size() - std::min(offset, size()));
    if (count == 0) return 0;
    for (size_t part = offset / kObjectPartBytes; part <= (offset + count - 1) / kObjectPartBytes; ++part) {
      ask_for(part).get();
    }
    if (!spool_) return memory_.copy(buffer.data(), count, offset);
    return on_scratch_disk([&] { return spool_->read_at(offset, buffer.first(count)); });
  }

 private:
  // A reader that goes on from one part to the next is run ahead of. One that only looks at the start is not.
  std::shared_future<void> ask_for(size_t wanted) const {
    const std::scoped_lock lock(mutex_);
    const size_t ahead = wanted > 0 && parts_[wanted - 1].valid() && !download_->is_stream() ? kMostPartsAhead : 0;
    for (size_t part = wanted; part <= wanted + ahead && part < parts_.size(); ++part) {
      if (parts_[part].valid()) continue;
      const auto policy = part == wanted ? std::launch::deferred : std::launch::async | std::launch::deferred;
      parts_[part] = std::async(policy, [this, part] { download(part * kObjectPartBytes); });
    }
    return parts_[wanted];
  }

  void download(uint64_t offset) const {
    std::optional<std::string> bytes = with_retries(
        outage_patience(), [&] { return download_->read(offset, std::min(kObjectPartBytes, size() - offset)); });
    if (!bytes) throw FileChanged("it was replaced or removed while it was being read");
    if (spool_) {
      on_scratch_disk([&] { write_at(*spool_, offset, *bytes); });
    } else {
      memory_ = std::move(*bytes);
    }
  }

  std::string url_;
  Version version_;
  std::unique_ptr<Download> download_;
  std::optional<File> spool_;
  mutable std::string memory_;  // written once, by the only part
  mutable std::mutex mutex_;
  // Last, because destroying them waits for the downloads, which use the rest.
  mutable std::vector<std::shared_future<void>> parts_;
};

}  // namespace

std::unique_ptr<StoredInput> spooled_object(std::string url, Version version, std::unique_ptr<Download> download) {
  return std::make_unique<SpooledObject>(std::move(url), std::move(version), std::move(download));
}

}  // namespace filedge::store
