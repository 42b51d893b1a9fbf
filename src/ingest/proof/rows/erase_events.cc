#include "ingest/proof/rows/erase_events.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/text.h"

namespace filedge::proof {
namespace {

std::string digest_or_none(const dest::LedgerEntry& entry) {
  return entry.row_digest.empty() ? "none" : entry.row_digest;
}

}  // namespace

void EraseEvents::request(const ingest::Erasure& erasure, bool is_first) {
  database_.write([&](const audit::Writer& writer) {
    if (is_first) writer.add_event({.pipeline = pipeline_, .kind = "erase_requested", .detail = purpose_});
    if (erasure.fingerprints.empty()) return;
    writer.sql.execute(
        "INSERT INTO etl_erasures VALUES ($1, $2, $3, $4) ON CONFLICT (pipeline, id) DO UPDATE SET requested_at = $3, "
        "definition = $4",
        {pipeline_, erasure.id(), writer.now, erasure.to_text()});
  });
}

void EraseEvents::request_rows(const std::vector<dest::Erasing::File>& files, const delivery::Known& known) {
  database_.write([&](const audit::Writer& writer) {
    for (const auto& [hash, before, after] : files) {
      const std::string& owner = known.file(hash) ? known.file(hash)->origin.pipeline : pipeline_;
      writer.add_event(
          {.pipeline = owner.empty() ? pipeline_ : owner,
           .hash = hash,
           .kind = "erase_requested",
           .detail = fmt::format("{} {}{}{} to {}", count_of(after.erased_count - before.erased_count, "row"), purpose_,
                                 audit::kDigestMark, digest_or_none(before), digest_or_none(after))});
    }
  });
}

void EraseEvents::finish_requests(const dest::Ledger& ledger) {
  const std::vector<sql::Row> open = database_.query_if_current(
      "SELECT e.pipeline, e.content_hash, detail, coalesce(erased_row_count, 0) FROM etl_file_events AS e JOIN "
      "etl_file_audit AS a "
      "ON a.pipeline = e.pipeline AND a.content_hash = e.content_hash WHERE kind = 'erase_requested' AND e.id = "
      "(SELECT max(id) FROM "
      "etl_file_events AS later WHERE later.content_hash = e.content_hash AND later.pipeline = e.pipeline AND "
      "later.kind IN "
      "('erase_requested', 'erased', 'committed'))");
  if (open.empty()) return;
  database_.write([&](const audit::Writer& writer) {
    for (const sql::Row& request : open) {
      const auto entry = ledger.find(request[1].text());
      const std::string detail = request[2].text();
      // The rows of a restored table are erased a second time, which leaves the count as it was.
      const bool is_done = entry != ledger.end() && detail.ends_with(" to " + digest_or_none(entry->second)) &&
                           (!entry->second.row_digest.empty() || entry->second.erased_count > request[3].integer());
      if (!is_done) continue;
      writer.sql.execute(
          "UPDATE etl_file_audit SET erased_row_count = $3, erasures = $4 WHERE pipeline = $1 AND content_hash = $2",
          {request[0], request[1], entry->second.erased_count, entry->second.erasures});
      writer.add_event({.pipeline = request[0].text(), .hash = request[1].text(), .kind = "erased", .detail = detail});
    }
    crash_point("erase.recording");
  });
}

}  // namespace filedge::proof
