#include "source/compact/removal.h"

#include "base/crash_point.h"
#include "base/time.h"
#include "store/local/writers.h"
#include "store/store.h"

namespace filedge::compact {
namespace {

constexpr int64_t kQuietSeconds = 60;

// What a writer added to a deleted file would be lost.
bool may_be_written_to(const std::string& path, const store::Stamp& stamp) {
  const store::Writers writers = store::writers_of(path);
  if (writers != store::Writers::kUnknown) return writers == store::Writers::kSome;
  return now_micros() - stamp.modified_nanos / 1000 < kQuietSeconds * kMicrosPerSecond;
}

}  // namespace

// The manifest goes first: a File that outlasts it is deleted by the next run, but a manifest alone would stay.
bool remove_as_read(const std::string& path, const AsRead& read) {
  store::Store& store = store::store_of(path);
  if (may_be_written_to(path, read.file.stamp) || store.find(path) != read.file) return false;
  if (read.manifest) store.remove(path + std::string(manifest::kSuffix), read.manifest);
  crash_point("compact.manifest_deleted");
  return !may_be_written_to(path, read.file.stamp) && store.remove(path, read.file);
}

}  // namespace filedge::compact
