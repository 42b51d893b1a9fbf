// Under truncate: whether the File is later than the one in the table.
#include <fmt/format.h>

#include "dest/delivery/case_internal.h"
#include "dest/delivery/facts.h"
#include "dest/delivery/names.h"

namespace filedge::delivery {
namespace {

bool is_only_repacked(const Case& subject, const KnownFile& twin, bool has_its_name) {
  const Known& known = subject.known;
  if (subject.file.follows.empty()) return has_its_name;
  const KnownFile* before = known.standing_for(known.file(subject.file.follows.back().hash));
  return before ? before == known.standing_for(&twin) : has_its_name;
}

DataFault as_repeat(const Case& subject, const KnownFile* head) {
  return {
      .problem = fmt::format("it has the contents of an earlier snapshot, and the table holds {}, so it may be an "
                             "old file that was sent again by mistake",
                             head ? head->describe() : "a later one"),
      .remedy = fmt::format("To apply it, run `filedge requeue {0} --reload`; resend: replace applies each that comes. "
                            "To keep the table as it is, run `filedge dismiss {0} --reason …`",
                            subject.file.hash.substr(0, 12))};
}

// Whether its path held a File that never loaded, and was older than the snapshot in the table.
bool may_mend_an_older_one(const Case& subject) {
  for (const Earlier& earlier : subject.file.follows) {
    const KnownFile* entry = subject.known.file(earlier.hash);
    if (entry ? entry->entry.state != State::kSuperseded : earlier.was_committed) break;
    if (earlier.position < subject.known.head_position) return true;
  }
  return false;
}

DataFault as_mended(const Case& subject, const KnownFile& head) {
  return {.problem = fmt::format("it takes the place of a snapshot that never loaded and was older than {}, so it may "
                                 "be that old one, mended",
                                 head.describe()),
          .remedy = fmt::format("If it is the latest, run `filedge requeue {0} --reload`. To keep the table as it is, "
                                "run `filedge dismiss {0} --reason …`",
                                subject.file.hash.substr(0, 12))};
}

}  // namespace

Outcome decide_snapshot(Case& subject, const KnownFile* twin) {
  const Delivery& file = subject.file;
  const Known& known = subject.known;
  const KnownFile* head = known.file(known.head_hash);
  Snapshot ours{file.origin.path, file.origin.modified_micros};
  Snapshot latest;
  if (head) latest = {head->origin.path, head->origin.modified_micros};
  if (head && latest.path.empty()) {
    ours.path = file.origin.filename;
    latest.path = head->origin.filename;
  }

  Cause cause = file.cause;
  if (twin && twin != subject.own && cause == Cause::kDelivered) {
    const bool has_its_name = unpacked_name(twin->origin.filename) == unpacked_name(file.origin.filename);
    const bool is_in_table = head && (head == twin || head->origin.text == file.origin.text);
    if (is_in_table || is_only_repacked(subject, *twin, has_its_name) || !is_later(ours, latest)) {
      return Decision{Kind::kDuplicate, *twin};
    }
    cause = has_its_name ? Cause::kReturned : Cause::kRepeated;
  }

  const auto by_date = cause == Cause::kRequested ? std::nullopt : order_by_date(ours.path, latest.path);
  // The table's contents may have come again, unchanged, under a later date.
  const bool is_outdated =
      head && cause != Cause::kRequested &&
      (known.standing_for(known.file(file.later_hash)) == head ||
       order_by_date(ours.path, known.fact(latest_copy_fact(head->hash))) == std::strong_ordering::less);
  if (is_outdated || (by_date ? std::is_lt(*by_date) : file.position < known.head_position)) {
    return Decision{Kind::kSuperseded, head ? std::optional(*head) : std::nullopt};
  }
  if (cause == Cause::kRepeated && subject.pipeline.resend != pipeline::Resend::kReplace && head != subject.own) {
    return as_repeat(subject, head);
  }
  const bool is_in_doubt = head && cause == Cause::kDelivered && !by_date && ours.path != latest.path;
  if (is_in_doubt && may_mend_an_older_one(subject)) return as_mended(subject, *head);
  return Decision{Kind::kNew};
}

}  // namespace filedge::delivery
