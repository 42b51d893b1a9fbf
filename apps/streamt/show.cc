#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "catalog.h"

namespace filedge::streamt {
namespace {

std::string text_of(const Json& entry) {
  std::string text = fmt::format("{} ({})\n", in_words(entry["name"]), in_words(entry["kind"]));
  for (const auto& [key, value] : entry.items()) {
    if (key != "kind" && key != "name" && key != "columns" && key != "sql" && !in_words(value).empty())
      text += fmt::format("  {:<16} {}\n", key, in_words(value));
  }
  const char* label = "columns";
  for (const Json& column : entry.value("columns", Json())) {
    std::vector<std::string> words;
    for (const char* key : {"name", "type", "classification", "protection"})
      words.push_back(in_words(column.value(key, Json())));
    std::erase(words, "");
    text += fmt::format("  {:<16} {}\n", std::exchange(label, ""), join(words, " "));
  }
  if (const Json sql = entry.value("sql", Json()); sql.is_string())
    text += fmt::format("  {:<16} {}\n", "sql",
                        join(split(trim(sql.get<std::string>()), '\n'), "\n" + std::string(19, ' ')));
  return text;
}

// A table mostly has the name of its source, which comes first.
void show(const std::vector<std::string>& words, Invocation& run) {
  if (words.size() > 2) throw cli::UsageError("show takes a name, or a kind and a name.");
  std::vector<std::string> names;
  for (const Json& entry : catalog_of(run)) {
    if (words.size() == 2 && entry["kind"] != words[0]) continue;
    if (names.emplace_back(entry["name"]) != words.back()) continue;
    run.data = entry;
    return run.say(text_of(entry));
  }
  throw project::Refusal(project::code::kModelNotFound,
                         fmt::format("there is no {} {}.{}",
                                     words.size() == 2 ? printable(words[0]) : "source, model, test, exposure or table",
                                     quote(words.back()), did_you_mean(words.back(), names)));
}

}  // namespace

cli::Command show_command(const Common& common) {
  const auto words = std::make_shared<std::vector<std::string>>();
  return {.name = "show",
          .summary = "Show one source, model, test, exposure or table, and what reads it. Asks no server.",
          .options = {{.names = "NAME",
                       .target = words.get(),
                       .help = "Its name, after its kind if another has that name too",
                       .required = true}},
          .examples = {"streamt show orders", "streamt show table orders"},
          .run = Invocation::of(common, "show", [words](Invocation& run) { show(*words, run); })};
}

}  // namespace filedge::streamt
