#include <cstdio>

#include "base/config/variables.h"
#include "base/config/yaml.h"
#include "base/log.h"
#include "base/random.h"
#include "base/stop.h"
#include "cli/source_flags.h"
#include "output.h"
#include "sftp.h"
#include "source/fetch/fetch.h"

namespace filedge::app {
namespace {

int run(const cli::SourceFlags& flags) {
  const config::Node entry =
      config::with_variables(landing::find_source(config::load_yaml(flags.config), flags.source));
  if (entry.at("type").as_name() == "sftp") return fetch_by_sftp(entry, flags);
  const fetch::ApiSource source =
      fetch::parse_api_source(entry, flags.dry_run ? fetch::Secrets::kLeaveOut : fetch::Secrets::kResolve);
  fetch::FetchReport report{.run_id = random_hex(32)};
  const bool shows_progress = flags.start_log("filedge.fetch", report.run_id);
  if (flags.dry_run) {
    report.cursor = fetch::cursor_to_go_on_from(source);
    std::puts((flags.json ? summary_json(source, report, true) : describe_plan(source, report)).c_str());
    return 0;
  }

  stop_on_signals();
  try {
    fetch::fetch(source, report, progress_display(source.name, shows_progress));
  } catch (const std::exception& error) {
    log::set_status_line("");
    if (flags.json) std::puts(summary_json(source, report, false, error.what()).c_str());
    if (!flags.json && !report.files.empty()) std::puts(summary_text(source, report).c_str());
    throw;
  }
  log::set_status_line("");
  std::puts((flags.json ? summary_json(source, report, false) : summary_text(source, report)).c_str());
  return 0;
}

}  // namespace
}  // namespace filedge::app

int main(int argc, char** argv) {
  using namespace filedge;
  cli::SourceFlags flags;
  return cli::run_program(
      {.name = "filedge-fetch",
       .summary =
           "Land an HTTP API's new records, or an SFTP server's new files, for `filedge run`, each exactly once.",
       .options = flags.options("The source to fetch.", "Check the source and its state; send nothing."),
       .examples = {"filedge-fetch --config sources.yaml --source issues",
                    "filedge-fetch --config sources.yaml --source issues --dry-run"},
       .run = [&] { return app::run(flags); }},
      argc, argv);
}
