#include "ingest/discover/unfinished.h"

#include <fmt/format.h>

#include "base/stop.h"
#include "base/time.h"
#include "format/manifest/writer.h"

namespace filedge::ingest {

using delivery::Writer;

Writer writer_of(const std::string& path, store::Writers writers) {
  if (writers != store::Writers::kUnknown) return writers == store::Writers::kSome ? Writer::kPresent : Writer::kGone;
  return store::is_on_own_disk(path) ? Writer::kUnseen : Writer::kRemote;
}

void confirm_is_finished(const std::string& path, const store::Stamp& listed, double listed_at,
                         const store::Fingerprint& fingerprint, const manifest::Manifest* manifest) {
  const Writer writer = writer_of(path, fingerprint.writers);
  if (writer == Writer::kGone) return;
  // Its producer says that these are all of its bytes.
  if (manifest && manifest::recorded_in(manifest->payload).content_hash == fingerprint.sha256) return;
  if (writer == Writer::kPresent) throw store::FileChanged("a program still has it open for writing");

  // Another machine's clock may be behind ours, but not by the longest of the waits.
  const double longest = delivery::seconds_of_quiet_needed(Writer::kUnseen);
  const int64_t changed_micros = fingerprint.stamp.changed_nanos / 1000;
  if (static_cast<double>(now_micros() - changed_micros) / kMicrosPerSecond >= longest) return;
  if (writer == Writer::kUnseen) {
    throw store::FileChanged(fmt::format(
        "it is another user's and changed in the last {} minutes, so it may still be being written. If its writer has "
        "ended, add --assume-finished",
        longest / 60));
  }
  const double left = listed_at + delivery::seconds_of_quiet_needed(writer) - steady_seconds();
  if (left > 0) sleep_unless_stopped(left);
  if (store::stamp_of(path) != listed) throw store::FileChanged("it is still being written");
}

}  // namespace filedge::ingest
