// What filedge-fetch shows.
#pragma once

#include <optional>
#include <string>

#include "source/fetch/fetch.h"

namespace filedge::app {

std::string describe_plan(const fetch::ApiSource& source, const fetch::FetchReport& report);
std::string summary_text(const fetch::ApiSource& source, const fetch::FetchReport& report);
std::string summary_json(const fetch::ApiSource& source, const fetch::FetchReport& report, bool dry_run,
                         const std::optional<std::string>& error = std::nullopt);

// Redraws a line on a terminal, else logs one every few seconds.
fetch::OnProgress progress_display(const std::string& source_name, bool redraw);

}  // namespace filedge::app
