#include "store/bucket/bucket_store.h"

#include <atomic>
#include <map>
#include <mutex>

#include "base/file.h"
#include "base/module.h"
#include "base/retry.h"
#include "store/bucket/address.h"
#include "store/bucket/object_input.h"

namespace filedge::store {
namespace {

std::atomic<double> patience = 30;

// It lasts as long as the process, with its connections and credentials.
Bucket& bucket_at(const Address& address) {
  static std::mutex mutex;
  static auto& buckets = *new std::map<std::pair<const Service*, std::string>, Bucket*>();
  const std::scoped_lock lock(mutex);
  Bucket*& bucket = buckets[{address.service, address.bucket}];
  if (!bucket) {
    bucket =
        load_from_module<decltype(filedge_open_bucket)>(address.service->module, "filedge_open_bucket")(address.bucket);
  }
  return *bucket;
}

// Calls `action` with the URL's Bucket and key.
template <typename Action>
auto patiently(const std::string& url, const Action& action) {
  const Address address = parse_address(url);
  Bucket& bucket = bucket_at(address);
  return with_retries(patience, [&] { return action(bucket, address.key); });
}

Version version_of(const Object& object) {
  const int64_t nanos = object.modified_seconds * 1'000'000'000;
  return {{object.size, nanos, nanos}, object.tag};
}

bool names_a_folder(const std::string& url) { return url.ends_with('/') || parse_address(url).key.empty(); }

class BucketStore final : public Store {
 public:
  std::string canonical(const std::string& location) override {
    Address address = parse_address(location);
    while (address.key.ends_with('/')) address.key.pop_back();
    return address.url();
  }

  std::optional<std::vector<Entry>> list(const std::string& folder) override {
    return entries_in(folder, /*is_deep=*/false);
  }

  Tree list_tree(const std::string& url) override {
    Tree tree = {{"", {}}};
    for (Entry& entry : entries_in(url, /*is_deep=*/true)) {
      std::string folder;
      size_t start = 0;
      for (size_t slash = 0; (slash = entry.name.find('/', start + 1)) != std::string::npos; start = slash + 1) {
        std::string inner = entry.name.substr(0, slash);
        if (tree.try_emplace(inner).second) tree[folder].push_back({inner.substr(start), Entry::Kind::kFolder});
        folder = std::move(inner);
      }
      entry.name.erase(0, start);
      tree[folder].push_back(std::move(entry));
    }
    return tree;
  }

  std::optional<Version> find(const std::string& url) override {
    const auto object = names_a_folder(url) ? std::nullopt : patiently(url, std::mem_fn(&Bucket::find));
    return object ? std::optional(version_of(*object)) : std::nullopt;
  }

  std::unique_ptr<StoredInput> open(const std::string& url) override {
    if (names_a_folder(url)) throw FileError("read", url, EISDIR);
    return patiently(url, [&](Bucket& bucket, const std::string& key) {
      const std::optional<Object> object = bucket.find(key);
      return object ? spooled_object(url, version_of(*object), bucket.download(*object)) : nullptr;
    });
  }

  bool create(const std::string& url, const Input& contents) override {
    return patiently(url, [&](Bucket& bucket, const std::string& key) { return bucket.create(key, contents); });
  }

  bool remove(const std::string& url, const std::optional<Version>& version) override {
    if (names_a_folder(url)) throw FileError("remove", url, EISDIR);
    return patiently(url, [&](Bucket& bucket, const std::string& key) {
      if (!version) return bucket.remove(key, std::nullopt);
      // Some servers that speak S3 take no notice of a condition on a deletion.
      const std::optional<Object> object = bucket.find(key);
      return !object || (object->tag == version->tag && bucket.remove(key, object->tag));
    });
  }

 private:
  // Names are relative to the URL.
  std::vector<Entry> entries_in(const std::string& url, bool is_deep) {
    return patiently(canonical(url), [&](Bucket& bucket, const std::string& key) {
      const std::string prefix = key.empty() ? "" : key + "/";
      const Listing listing = bucket.list(prefix, is_deep);
      std::vector<Entry> entries;
      for (const Object& object : listing.objects) {
        // Consoles make an object with a final '/' to show an empty folder.
        if (object.key.size() <= prefix.size() || object.key.ends_with('/')) continue;
        entries.push_back({object.key.substr(prefix.size()), Entry::Kind::kFile, version_of(object).stamp});
      }
      for (std::string folder : listing.prefixes) {
        while (folder.ends_with('/')) folder.pop_back();
        if (folder.size() > prefix.size()) entries.push_back({folder.substr(prefix.size()), Entry::Kind::kFolder});
      }
      return entries;
    });
  }
};

}  // namespace

Store& bucket_store() {
  static BucketStore store;
  return store;
}

void set_outage_patience(double seconds) { patience = seconds; }
double outage_patience() { return patience; }

}  // namespace filedge::store
