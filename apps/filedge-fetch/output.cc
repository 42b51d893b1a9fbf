#include "output.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "source/fetch/file_names.h"

namespace filedge::app {
namespace {

constexpr double kLogEverySeconds = 5;

std::string shown(const std::optional<std::string>& cursor) { return cursor ? "'" + printable(*cursor) + "'" : "None"; }

}  // namespace

std::string describe_plan(const fetch::ApiSource& source, const fetch::FetchReport& report) {
  return fmt::format("[dry-run] {}: would fetch from cursor {}; target file ~ {}\nGET {}", printable(source.name),
                     shown(report.cursor), fetch::file_name(source, report.cursor, std::nullopt, "DRYRUN").plain(),
                     source.shown_url());
}

std::string summary_text(const fetch::ApiSource& source, const fetch::FetchReport& report) {
  const std::string name = printable(source.name);
  if (report.files.empty()) {
    return fmt::format("{}: no new records since cursor {}; nothing promoted.", name, shown(report.cursor));
  }
  std::vector<std::string> lines;
  lines.reserve(report.files.size());
  for (const fetch::Promoted& file : report.files) {
    lines.push_back(fmt::format("{}: fetched {} records ({} -> {}); promoted {}", name, file.record_count,
                                shown(file.from), shown(file.to), printable(file.path)));
  }
  return join(lines, "\n");
}

std::string summary_json(const fetch::ApiSource& source, const fetch::FetchReport& report, bool dry_run,
                         const std::optional<std::string>& error) {
  Json paths = Json::array();
  int64_t records = 0;
  for (const fetch::Promoted& file : report.files) {
    paths.push_back(file.path);
    records += file.record_count;
  }
  return dump_json({{"run_id", report.run_id},
                    {"source", source.name},
                    {"url", source.shown_url()},
                    {"watched_directory", source.watched_directory},
                    {"dry_run", dry_run},
                    {"files", report.files.size()},
                    {"records", records},
                    {"paths", paths},
                    {"cursor", json_or_null(report.cursor)},
                    {"errors", error ? Json::array({*error}) : Json::array()}});
}

fetch::OnProgress progress_display(const std::string& source_name, bool redraw) {
  return
      [name = printable(source_name), redraw, logged_at = steady_seconds()](int64_t requests, int64_t records) mutable {
        const std::string line =
            fmt::format("{}: {} from {}", name, count_of(records, "new record"), count_of(requests, "request"));
        if (redraw) return log::set_status_line(line);
        if (steady_seconds() - logged_at < kLogEverySeconds) return;
        logged_at = steady_seconds();
        log::info("fetch.progress", line, {{"requests", requests}, {"records", records}});
      };
}

}  // namespace filedge::app
