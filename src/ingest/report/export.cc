#include "ingest/report/export.h"

#include <fmt/format.h>

#include "ingest/report/documents.h"
#include "ingest/report/page.h"
#include "ingest/report/site.h"

namespace filedge::report {
namespace {

constexpr size_t kFilesPerBlock = 500;

// The server searches these in the database.
void add_duplicates_paths(const std::vector<audit::Event>& history, Json& summary) {
  for (const audit::Event& event : history) {
    if (event.kind == "duplicate") summary["duplicates"].push_back(event.path);
  }
}

}  // namespace

bool is_export(std::string_view start) {
  return start.starts_with("<!DOCTYPE html>") && start.find("<title>Filedge audit</title>") != std::string_view::npos;
}

Export export_site(audit::Database& database, const Settings& settings) {
  const audit::Browser browser(database, settings.pipeline);
  std::string data = data_block("overview", dump_json(overview_json(database, settings))) +
                     data_block("attention", dump_json(attention_json(database, settings))) +
                     data_block("ignored", dump_json(ignored_json(database, settings.pipeline, "", INT32_MAX)));
  FileDocuments documents(database, settings);
  int64_t file_count = 0;
  int64_t block = 0;
  browser.for_each_batch(kFilesPerBlock, [&](const std::vector<audit::Listed>& files) {
    std::vector<audit::Record> records;
    records.reserve(files.size());
    for (const audit::Listed& file : files) records.push_back(file.details.record);
    const auto histories = audit::histories(database, records);

    Json summaries = Json::array();
    Json details = Json::array();
    for (size_t i = 0; i < files.size(); ++i) {
      add_duplicates_paths(histories[i], summaries.emplace_back(documents.summary(files[i])));
      details.push_back(documents.detail(files[i], histories[i]));
    }
    data += data_block(fmt::format("files-{}", block), dump_json(summaries));
    data += data_block(fmt::format("details-{}", block), dump_json(details));
    file_count += std::ssize(files);
    ++block;
  });
  return {page_html(data), file_count};
}

}  // namespace filedge::report
