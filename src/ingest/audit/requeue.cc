#include "ingest/audit/requeue.h"

namespace filedge::audit {

int64_t requeue(Database& database, const std::vector<Record>& records, Requeue why,
                const std::optional<std::string>& reason_to_waive) {
  constexpr const char* kReasons[] = {"to try again", "to reload", "missing from the Destination"};
  int64_t count = 0;
  if (records.empty()) return count;
  database.write([&](const Writer& writer) {
    count = 0;
    for (const Record& record : records) {
      // A later generation first deletes whatever the table may still hold of the File.
      const int64_t generation =
          why == Requeue::kReload ? kGenerationToBeChosen : record.generation + (why == Requeue::kMissing ? 1 : 0);
      const delivery::Cause cause = why == Requeue::kReload  ? delivery::Cause::kRequested
                                    : why == Requeue::kRetry ? record.cause
                                                             : delivery::Cause::kDelivered;
      if (writer.sql.execute(
              "UPDATE etl_file_audit SET state = 'PENDING', attempt_count = 0, interruption_count = 0, death_count = "
              "0, "
              "error_message = NULL, passed_over = NULL, row_count = NULL, erased_row_count = NULL, settled_row_count "
              "= NULL, redropped_as = NULL, quarantine_faults = NULL, claim_token = NULL, generation = $3, "
              "updated_at = $4, cause = $5, checked = NULL, checks_waived = coalesce($6, checks_waived) WHERE id = $1 "
              "AND state = $2",
              {record.id, to_string(record.state), generation, writer.now, to_value(cause), reason_to_waive}) == 0) {
        continue;
      }
      ++count;
      if (reason_to_waive) writer.add_event({record.pipeline, record.hash, "checks_waived", "", *reason_to_waive});
      writer.add_event({record.pipeline, record.hash, "requeued", "", kReasons[static_cast<int>(why)]});
    }
  });
  return count;
}

}  // namespace filedge::audit
