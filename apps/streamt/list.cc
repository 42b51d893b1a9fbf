#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "catalog.h"

namespace filedge::streamt {
namespace {

void list(const std::string& kinds, Invocation& run) {
  Json items = Json::array();
  size_t width = 0;
  for (Json& entry : catalog_of(run)) {
    if (!kinds.empty() && entry["kind"].get<std::string>() + "s" != kinds) continue;
    entry.erase("columns");
    entry.erase("sql");
    width = std::max(width, in_words(entry["name"]).size());
    items.push_back(std::move(entry));
  }
  for (const Json& item : items) {
    std::vector<std::string> details;
    for (const char* key : {"topic", "reads", "owner"}) {
      if (const std::string text = in_words(item.value(key, Json())); !text.empty())
        details.push_back(key + (" " + text));
    }
    run.say(
        fmt::format("{:<9} {:<{}}  {}", in_words(item["kind"]), in_words(item["name"]), width, join(details, "; ")));
  }
  if (items.empty()) run.say("There are none.");
  run.data = {{"count", items.size()}, {"items", std::move(items)}};
}

}  // namespace

cli::Command list_command(const Common& common) {
  const auto kinds = std::make_shared<std::string>();
  return {.name = "list",
          .summary = "List what the project declares, and the tables that it lands. Asks no server.",
          .options = {{.names = "KIND",
                       .target = kinds.get(),
                       .help = "Only these",
                       .choices = {"sources", "models", "tests", "exposures", "tables"}}},
          .examples = {"streamt list", "streamt -o json list models"},
          .run = Invocation::of(common, "list", [kinds](Invocation& run) { list(*kinds, run); })};
}

}  // namespace filedge::streamt
