#include "ingest/audit/metrics.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "ingest/audit/attention.h"
#include "ingest/audit/runs.h"
#include "ingest/audit/scope_internal.h"

namespace filedge::audit {
namespace {

void add_attention(Database& database, const std::string& pipeline, Metrics& metrics, const Metrics::Labels& labels) {
  const std::vector<Concern> concerns = what_needs_attention(database, pipeline).concerns;
  for (const ConcernKind& kind : concern_kinds()) {
    const auto found = std::ranges::find(concerns, kind.name, [](const Concern& concern) { return concern.kind.name; });
    Metrics::Labels own = labels;
    own.insert(own.end(), {{"kind", kind.name}, {"severity", kind.is_fault ? "fault" : "warning"}});
    metrics.gauge("filedge_attention", "What needs attention. A fault fails `status --check`.",
                  found == concerns.end() ? 0 : static_cast<double>(found->count), own);
  }
}

int64_t seconds_in(const std::string& time) { return parse_timestamp(time).value_or(0) / kMicrosPerSecond; }

void add_pipeline(Database& database, const std::string& pipeline, Metrics& metrics, Metrics::Labels labels) {
  labels.emplace(labels.begin(), "pipeline", pipeline);
  const auto gauge = [&](std::string_view name, std::string_view help, int64_t value) {
    metrics.gauge(name, help, static_cast<double>(value), labels);
  };

  const Status status = counts(database, pipeline, kStuckAfterMinutes * 60);
  for (size_t i = 0; i < status.counts.size(); ++i) {
    labels.emplace_back("state", ascii_lower(to_string(static_cast<State>(i))));
    gauge("filedge_files", "Files in each state.", status.counts[i]);
    labels.pop_back();
  }
  gauge("filedge_terminal_files", "Files that have failed for good, and are not settled.", status.terminal);
  gauge("filedge_stuck_files", "Files held by a dead worker, or untouched for 30 minutes.", status.stuck);
  gauge("filedge_gone_files", "Files that were changed or removed before they could load.", status.gone);
  gauge("filedge_undone_files", "Committed Files whose rows were removed by undo.", status.undone);
  gauge("filedge_quarantined_rows", "Rows that were set aside, and not yet redropped or dismissed.",
        status.quarantined_rows);

  add_attention(database, pipeline, metrics, labels);
  for (const PipelineRuns& runs : last_runs(database, pipeline)) {
    if (!runs.last) continue;
    gauge("filedge_last_run_timestamp_seconds", "When the last run ended.", seconds_in(runs.last->time));
    gauge("filedge_last_run_success", "1 if it got through and no File failed.",
          runs.last->outcome == RunOutcome::kOk ? 1 : 0);
  }
  if (const std::optional<Proof> proof = latest_verdict(database, pipeline)) {
    gauge("filedge_last_verify_timestamp_seconds", "When the table was last verified.", seconds_in(proof->time));
    gauge("filedge_last_verify_findings", "What that found.", proof->finding_count);
  }

  const Scope scope(database, pipeline);
  const std::string is_in_table =
      fmt::format("state = 'COMMITTED' AND passed_over IS NULL AND NOT ({})", scope.is_overwritten());
  const auto sums =
      scope.select("sum(row_count), sum(byte_count), " + database.time_text("max(updated_at)"), is_in_table);
  const sql::Row loaded = sums.empty() ? sql::Row(3) : sums[0];
  gauge("filedge_committed_rows", "Rows of the Files that are loaded.",
        loaded[0].integer() - scope.total("sum(erased_row_count)", "erased_row_count > 0 AND " + is_in_table));
  gauge("filedge_committed_bytes", "Bytes of the Files that are loaded.", loaded[1].integer());
  if (const auto last = parse_timestamp(loaded[2].text())) {
    gauge("filedge_last_commit_timestamp_seconds", "When a File last loaded.", *last / kMicrosPerSecond);
    gauge("filedge_last_commit_age_seconds", "How long ago a File last loaded.",
          std::max<int64_t>(0, now_micros() - *last) / kMicrosPerSecond);
  }
}

}  // namespace

void add_metrics(Database& database, const PipelineFilter& pipeline, Metrics& metrics, const Metrics::Labels& labels) {
  if (pipeline) return add_pipeline(database, *pipeline, metrics, labels);
  for (const std::string& name : pipeline_names(database)) add_pipeline(database, name, metrics, labels);
}

}  // namespace filedge::audit
