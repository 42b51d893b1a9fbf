// The JSON that the page reads, the same whether it is embedded or served. Text is left as it is: the page shows it.
#pragma once

#include "base/json.h"
#include "ingest/audit/browse.h"
#include "ingest/report/site.h"

namespace filedge::report {

Json overview_json(const audit::Browser& browser, const Settings& settings);
Json coverage_json(audit::Database& database, const Settings& settings);

// A line of the File list.
Json summary_json(const audit::Listed& file, const Settings& settings);
// The rest of what is known of a File.
Json detail_json(const audit::Listed& file, const std::vector<audit::Event>& history, const Settings& settings);

}  // namespace filedge::report
