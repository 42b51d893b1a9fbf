#include <fmt/format.h>

#include "audit_flags.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "commands.h"

namespace filedge::app {
namespace {

struct Flags {
  AuditFlags audit;
  bool all = false;
  bool json = false;
  bool check = false;
  int64_t stuck_after_minutes = audit::kStuckAfterMinutes;
};

const char* state_name(size_t number) { return to_string(static_cast<audit::State>(number)); }

Json failure_json(const audit::Details& failure) {
  const manifest::Manifest none;
  const manifest::Manifest& source = failure.manifest ? *failure.manifest : none;
  return {{"filename", failure.record.filename},
          {"content_hash", failure.record.hash},
          {"error_message", json_or_null(failure.error_message)},
          {"source_type", failure.manifest ? Json(source.source_type) : Json()},
          {"source_name", failure.manifest ? Json(source.source_name) : Json()},
          {"producer", json_or_null(source.producer)},
          {"external_run_id", json_or_null(source.external_run_id)},
          {"pipeline", failure.record.pipeline.empty() ? Json() : Json(failure.record.pipeline)},
          {"owner", json_or_null(source.owner)}};
}

Json status_json(const audit::Status& status) {
  Json document = Json::object();
  for (size_t i = 0; i < status.counts.size(); ++i) document[state_name(i)] = status.counts[i];
  Json& failures = document["recent_failures"] = Json::array();
  for (const audit::Details& failure : status.recent_failures) failures.push_back(failure_json(failure));
  document["quarantined_rows"] = status.quarantined_rows;
  document["terminal"] = status.terminal;
  document["stuck"] = status.stuck;
  document["gone"] = status.gone;
  document["undone"] = status.undone;
  document["replaced"] = status.replaced;
  document["settled"] = status.settled;
  return document;
}

void print_text(const audit::Status& status, std::string_view indent) {
  const auto print_count = [&](std::string_view label, int64_t count) {
    fmt::println("{}{:<11} {}", indent, fmt::format("{}:", label), count);
  };
  for (size_t i = 0; i < status.counts.size(); ++i) print_count(state_name(i), status.counts[i]);
  if (status.gone > 0) print_count("GONE", status.gone);
  if (status.undone > 0) print_count("UNDONE", status.undone);
  if (status.replaced > 0) print_count("REPLACED", status.replaced);
  if (status.settled > 0) print_count("SETTLED", status.settled);
  if (status.quarantined_rows > 0) print_count("QUARANTINED ROWS", status.quarantined_rows);
  if (!status.recent_failures.empty()) fmt::println("\n{}Recent failures:", indent);
  for (const audit::Details& failure : status.recent_failures) {
    fmt::println("{}  {}: {}", indent, printable(failure.record.filename),
                 printable(failure.error_message.value_or("")));
    if (failure.manifest && failure.manifest->owner) {
      fmt::println("{}    Owner: {}", indent, printable(*failure.manifest->owner));
    }
  }
}

audit::Status read_status(const AuditFlags& source, const Flags& flags) {
  const auto database = source.open(sql::Access::kRead);
  // Or a mistyped URL would pass for ever.
  if (flags.check && !database->exists())
    throw ConfigError("there is no Audit DB to check. Correct its URL, or start the first run.");
  return audit::status(*database, source.checked_filter(*database),
                       static_cast<double>(flags.stuck_after_minutes) * 60);
}

// Says on stderr what is wrong.
bool passes_check(const audit::Status& status, const AuditFlags& source, const Flags& flags) {
  std::fflush(stdout);
  const std::string prefix = flags.all ? printable(*source.pipeline_id) + ": " : "";
  if (status.terminal > 0) {
    log::error("status.check",
               fmt::format("{0}{1} failed for good. If its rows are not wanted: filedge dismiss FILE --reason WHY{2}. "
                           "Otherwise mend the cause, then: filedge requeue --all-terminal-failed --yes{2}",
                           prefix, count_of(status.terminal, "File"), source.as_typed()));
  }
  if (status.stuck > 0) {
    log::error("status.check",
               fmt::format("{}{} stuck: held by a dead worker, or untouched for {}. Are runs still scheduled?", prefix,
                           count_of(status.stuck, "File"), count_of(flags.stuck_after_minutes, "minute")));
  }
  return status.terminal + status.stuck == 0;
}

int show_one(const Flags& flags) {
  const audit::Status status = read_status(flags.audit, flags);
  flags.json ? fmt::println("{}", dump_json(status_json(status), 2)) : print_text(status, "");
  return flags.check && !passes_check(status, flags.audit, flags) ? 1 : 0;
}

int show_all(const Flags& flags) {
  Json documents = Json::array();
  bool passes = true;
  for (const AuditFlags& source : flags.audit.for_each_registered()) {
    const std::string& id = *source.pipeline_id;
    Json document = {{"pipeline", id}};
    try {
      const audit::Status status = read_status(source, flags);
      document.update(status_json(status));
      if (!flags.json) {
        fmt::println("{}:", printable(id));
        print_text(status, "  ");
      }
      if (flags.check && !passes_check(status, source, flags)) passes = false;
    } catch (const std::runtime_error& error) {
      document["error"] = error.what();
      if (!flags.json) fmt::println("{}: ERROR: {}", printable(id), printable(error.what()));
      passes = false;
    }
    documents.push_back(std::move(document));
  }
  if (flags.json) fmt::println("{}", dump_json(documents, 2));
  return flags.check && !passes ? 1 : 0;
}

}  // namespace

cli::Command status_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "status",
      .summary = "Count the Files in each state, and show the latest failures.",
      .options =
          {
              flags->audit.url_option(),
              flags->audit.name_option(),
              flags->audit.pipeline_option(),
              flags->audit.workspace_option(),
              {"--all", &flags->all, "Every pipeline of the registry"},
              {"--json", &flags->json, "Print JSON"},
              {"--check", &flags->check, "Exit 1 while a File has failed for good or is stuck"},
              {"--stuck-after", &flags->stuck_after_minutes, "How long a File may wait. Default: 30", "MINUTES"},
          },
      .examples = {"filedge status", "filedge status --check --pipeline-name orders", "filedge status --all --json"},
      .run = [flags] { return flags->all ? show_all(*flags) : show_one(*flags); },
  };
}

}  // namespace filedge::app
