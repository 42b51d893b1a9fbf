#include "compact/removal.h"

#include <climits>

#include "base/crash_point.h"
#include "base/time.h"
#include "cloud/bucket.h"
#include "store/location.h"
#include "store/output.h"
#include "store/writers.h"

namespace filedge::compact {
namespace {

constexpr int64_t kQuietSeconds = 60;

// What a writer added to a deleted file would be lost.
bool may_be_written_to(const std::string& path, const store::Stamp& stamp) {
  const store::Writers writers = store::writers_of(path);
  if (writers != store::Writers::kUnknown) return writers == store::Writers::kSome;
  return now_micros() - stamp.modified_nanos / 1000 < kQuietSeconds * kMicrosPerSecond;
}

bool remove_version(const std::string& url, const std::string& version) {
  const cloud::Address address = cloud::parse_address(url);
  return cloud::bucket_at(address).remove_version(address.key, version);
}

}  // namespace

bool is_being_written(const std::string& path) {
  return !store::is_remote(path) && store::writers_of(path) == store::Writers::kSome;
}

// The manifest goes first: a File that outlasts it is deleted by the next run, but a manifest alone would stay.
bool remove_as_read(const std::string& path, const AsRead& read) {
  const std::string sidecar = path + std::string(manifest::kSuffix);
  if (store::is_remote(path)) {
    if (!read.sidecar_version.empty()) {
      if (store::version_of(path) != read.version) return false;
      remove_version(sidecar, read.sidecar_version);
    }
    crash_point("compact.manifest_deleted");
    return remove_version(path, read.version);
  }
  const auto is_as_read = [&] { return !may_be_written_to(path, read.stamp) && store::stamp_of(path) == read.stamp; };
  if (!is_as_read()) return false;
  if (base_name(sidecar).size() <= NAME_MAX) store::remove_file(sidecar);
  crash_point("compact.manifest_deleted");
  if (!is_as_read()) return false;
  store::remove_file(path);
  return true;
}

}  // namespace filedge::compact
