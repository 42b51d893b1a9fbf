#include "sftp.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/log.h"
#include "base/random.h"
#include "base/stop.h"
#include "base/text.h"
#include "source/sftp/fetch.h"
#include "source/sftp/state.h"

namespace filedge::app {
namespace {

void print_json(const sftp::Source& source, const sftp::Report& report, bool dry_run) {
  fmt::println("{}", dump_json({{"run_id", report.run_id},
                                {"source", source.name},
                                {"url", source.shown_url()},
                                {"watched_directory", source.watched_directory},
                                {"dry_run", dry_run},
                                {"files", report.paths.size()},
                                {"bytes", report.bytes},
                                {"paths", report.paths},
                                {"unfinished", report.unfinished},
                                {"errors", report.errors}}));
}

void print_text(const sftp::Source& source, const sftp::Report& report) {
  const std::string name = printable(source.name);
  for (const std::string& path : report.paths) fmt::println("{}: landed {}", name, printable(path));
  for (const std::string& file : report.unfinished)
    fmt::println("{}: left {} for a later run, since it may still be being written.", name, file);
}

}  // namespace

int fetch_by_sftp(const config::Node& entry, const cli::SourceFlags& flags) {
  const sftp::Source source = sftp::parse_source(entry);
  sftp::Report report{.run_id = random_hex(32)};
  flags.start_log("filedge.fetch", report.run_id);
  const auto print = [&] { flags.json ? print_json(source, report, flags.dry_run) : print_text(source, report); };
  if (flags.dry_run) {
    sftp::read_state(source);
    if (!flags.json)
      fmt::println("[dry-run] {}: would fetch {} from {}", printable(source.name), quote(source.pattern),
                   source.shown_url());
    return print(), 0;
  }
  stop_on_signals();
  try {
    sftp::fetch(source, report);
  } catch (const std::exception& error) {
    report.errors.emplace_back(error.what());
    print();
    throw;
  }
  for (const std::string& error : report.errors) log::error("fetch.file", error + ".");
  if (!flags.json && report.paths.empty() && report.unfinished.empty() && report.errors.empty())
    fmt::println("{}: nothing new.", printable(source.name));
  print();
  return report.errors.empty() ? 0 : 1;
}

}  // namespace filedge::app
