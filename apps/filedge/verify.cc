#include "ingest/proof/verify.h"

#include <fmt/format.h>

#include "audit_flags.h"
#include "base/json.h"
#include "base/text.h"
#include "commands.h"
#include "ingest/pipeline/yaml/pipeline_yaml.h"

namespace filedge::app {
namespace {

constexpr size_t kMostFindingsShown = 50;

struct Flags {
  AuditFlags audit;
  std::string config;
  std::string directory;
  std::vector<std::string> expected_seals;
  std::vector<std::string> allowed_gaps;
  bool allows_reused_names = false;
  bool json = false;
};

Json text_or_null(const std::string& text) { return text.empty() ? Json(nullptr) : Json(text); }

void print_json(const pipeline::Pipeline& pipeline, const proof::Verification& report) {
  Json findings = Json::array();
  for (const proof::Finding& finding : report.findings) {
    findings.push_back({{"kind", finding.kind},
                        {"filename", text_or_null(finding.filename)},
                        {"content_hash", text_or_null(finding.hash)},
                        {"problem", finding.problem},
                        {"remedy", finding.remedy}});
  }
  Json partitions = Json::array();
  for (const audit::PartitionCoverage& partition : report.partitions) {
    Json gaps = Json::array();
    for (const audit::Gap& gap : partition.gaps) {
      gaps.push_back(
          {{"first_offset", gap.offsets.first}, {"last_offset", gap.offsets.last}, {"waiting", gap.is_waiting()}});
    }
    partitions.push_back({{"topic", partition.topic},
                          {"topic_id", text_or_null(partition.topic_id)},
                          {"partition", partition.partition},
                          {"first_offset", partition.extent.first},
                          {"last_offset", partition.extent.last},
                          {"dead_letters", partition.dead_letters},
                          {"gaps", gaps}});
  }
  const Json document = {{"ok", report.findings.empty()},
                         {"pipeline", pipeline.name},
                         {"findings", findings},
                         {"notes", report.notes},
                         {"loaded_files", report.loaded_files},
                         {"waiting_files", report.waiting_files},
                         {"failed_files", report.failed_files},
                         {"undone_files", report.undone_files},
                         {"replaced_files", report.replaced_files},
                         {"settled_files", report.settled_files},
                         {"table_rows", report.table_rows},
                         {"quarantined_rows", report.quarantined_rows},
                         {"manifests_checked", report.manifests_checked},
                         {"files_hashed", report.files_hashed},
                         {"partitions", partitions},
                         {"age_seconds", json_or_null(report.age_seconds)},
                         {"seal", report.seal ? Json(report.seal->to_string()) : Json(nullptr)}};
  fmt::println("{}", dump_json(document, 2));
}

void print_facts(const pipeline::Pipeline& pipeline, const proof::Verification& report, bool had_directory) {
  const auto print = [](const char* label, const std::string& text) { fmt::println("{:<12}{}", label, text); };
  const auto also = [](int64_t count, const char* what) {
    return count > 0 ? fmt::format(", {} {}", count, what) : "";
  };
  print("Pipeline:", printable(pipeline.name));
  print("Files:", fmt::format("{} loaded{}{}{}{}{}", report.loaded_files, also(report.waiting_files, "waiting"),
                              also(report.failed_files, "failed"), also(report.settled_files, "settled"),
                              also(report.undone_files, "undone"), also(report.replaced_files, "replaced")));
  print("Table:", fmt::format("{} in {}{}", count_of(report.table_rows, "row"), quote(pipeline.dest_table),
                              also(report.quarantined_rows, "in quarantine")));
  print("Manifests:", count_of(report.manifests_checked, "record count") + " checked");
  for (const audit::PartitionCoverage& partition : report.partitions) {
    int64_t lacking = 0;
    for (const audit::Gap& gap : partition.gaps) lacking += gap.offsets.last - gap.offsets.first + 1;
    print("Offsets:", fmt::format("{}, partition {}: {}-{}{}", printable(partition.topic), partition.partition,
                                  partition.extent.first, partition.extent.last, also(lacking, "not loaded")));
  }
  if (had_directory) print("Directory:", count_of(report.files_hashed, "file") + " hashed");
  if (report.age_seconds) print("Freshness:", count_of(*report.age_seconds, "second") + " since the newest data");
  if (report.seal) print("Seal:", report.seal->to_string());
  for (const std::string& note : report.notes) print("Note:", note);
}

void print_findings(const std::vector<proof::Finding>& findings, bool had_seal) {
  for (size_t i = 0; i < std::min(findings.size(), kMostFindingsShown); ++i) {
    const proof::Finding& finding = findings[i];
    std::string file = printable(finding.hash.substr(0, 12));
    if (!finding.filename.empty()) file = fmt::format("{} ({})", printable(finding.filename), file);
    fmt::println("\n✗ {}{}{}\n  {}\n  {}", finding.kind, file.empty() ? "" : ": ", file, finding.problem,
                 finding.remedy);
  }
  if (findings.empty()) {
    fmt::println("\n✓ Everything adds up{}.", had_seal ? ", and the sealed history is unchanged" : "");
  } else {
    fmt::println("\n{}.{}", count_of(std::ssize(findings), "finding"),
                 findings.size() > kMostFindingsShown ? " --json lists them all." : "");
  }
}

int verify(const Flags& flags) {
  proof::VerifyOptions options{.directory = flags.audit.directory(flags.directory),
                               .allows_reused_names = flags.allows_reused_names};
  for (const std::string& seal : flags.expected_seals) options.expected_seals.push_back(audit::Seal::parse(seal));
  for (const std::string& gap : flags.allowed_gaps) options.allowed_gaps.push_back(proof::AllowedGap::parse(gap));
  const pipeline::Pipeline pipeline = pipeline::load_pipeline(flags.audit.config(flags.config));
  const proof::Verification report = proof::verify(pipeline, *flags.audit.open(sql::Access::kRead), options);
  if (flags.json) {
    print_json(pipeline, report);
  } else {
    print_facts(pipeline, report, !options.directory.empty());
    print_findings(report.findings, !options.expected_seals.empty());
  }
  return report.findings.empty() ? 0 : 1;
}

}  // namespace

cli::Command verify_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "verify",
      .summary = "Prove that offsets, manifests, the Audit DB, the ledger and the table agree.",
      .options =
          {
              config_option(flags->config),
              {"--dir", &flags->directory, "Also hash the Files that are still here", "DIR"},
              {"--expect-seal", &flags->expected_seals,
               "Prove that an earlier seal's events are unchanged; may be repeated", "SEAL"},
              {"--allow-gap", &flags->allowed_gaps, "Offsets known to be lost or empty; may be repeated",
               "TOPIC:PARTITION:FIRST-LAST"},
              {"--allow-reused-names", &flags->allows_reused_names,
               "New bytes under a loaded File's name are a new File, not an altered one"},
              {"--json", &flags->json, "Print the report as JSON"},
              flags->audit.url_option(),
              flags->audit.pipeline_option(),
              flags->audit.workspace_option(),
          },
      .examples = {"filedge verify --config pipeline.yaml --dir incoming",
                   "filedge verify --config pipeline.yaml --expect-seal \"$(cat last-month.seal)\""},
      .run = [flags] { return verify(*flags); },
      .error_exit_code = 2,
  };
}

}  // namespace filedge::app
