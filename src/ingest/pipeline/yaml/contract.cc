#include "ingest/pipeline/yaml/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "format/ndjson/ndjson.h"
#include "ingest/pipeline/sources.h"
#include "streamt/project/contract.h"

namespace filedge::pipeline {
namespace {

using project::Disclosure;

std::string describe_breach(const Column& column, const std::string& name, const Disclosure& disclosure,
                            const project::Source& source) {
  const project::Column& classified = *disclosure.column;
  const std::string what = fmt::format("{}, which {} classifies as {}", quote(classified.name),
                                       classified.location.to_string(), name_of(*classified.classification));
  const std::string remedy = column.type.id == TypeId::kJson
                                 ? "Make it a string with an encrypt: or hash: block, or leave it out"
                                 : "Give it an encrypt: or hash: block, or leave it out";
  const std::string start = fmt::format("the column {} would store", quote(column.dest));
  switch (disclosure.way) {
    case Disclosure::Way::kSame: return fmt::format("{} {}, unprotected. {}.", start, what, remedy);
    case Disclosure::Way::kInside:
      return fmt::format("{} {}, unprotected, inside {}. {} and load the other fields by their own paths.", start, what,
                         quote(name), remedy);
    case Disclosure::Way::kKey:
      return fmt::format("{} the messages' keys unprotected, and they hold {}. {}.", start, what, remedy);
    case Disclosure::Way::kMaybe: break;
  }
  const bool is_key = name.starts_with("_kafka.key");
  return fmt::format("{} {} unprotected, and that may hold {}. {}.{}", start, quote(name), what, remedy,
                     is_key ? " Or say what the keys hold, with 'key' in the source " + quote(source.name) + "." : "");
}

// A contract may name a field of a change's row by itself, or on either side of the change.
std::optional<Disclosure> disclosure_in_line(const project::Source& source, Envelope envelope,
                                             const std::string& name) {
  std::string_view own = name;
  const auto drop = [&](std::string_view part) {
    const bool is_there = own == part || own.starts_with(std::string(part) + ".");
    if (is_there) own.remove_prefix(std::min(own.size(), part.size() + 1));
    return is_there;
  };
  if (envelope == Envelope::kDebezium && drop("_debezium")) {
    drop("payload");
    const bool is_of_row = drop("after") || drop("before");
    if (is_of_row && !own.empty()) return disclosure_in_line(source, envelope, std::string(own));
    const auto sensitive = std::ranges::find_if(source.columns, &project::Column::is_sensitive);
    if (own.empty() && sensitive != source.columns.end())
      return Disclosure{.column = &*sensitive, .way = Disclosure::Way::kMaybe};
  }
  std::vector<std::string> paths = {name};
  for (const char* side : {"after", "before"})
    std::ranges::copy(paths_in_line(envelope, name, side), std::back_inserter(paths));
  for (const std::string& path : paths) {
    if (const auto disclosure = project::disclosure_of(source, path)) return disclosure;
  }
  return std::nullopt;
}

}  // namespace

void hold_to_contract(const config::Node& block, Pipeline& pipeline) {
  const auto [project_name, source] = project::load_contract(project::parse_contract_reference(block));
  // Other formats can name a column loosely or by its position, which would hide it from this check.
  if (pipeline.reading.format != &format::kNdjson) block.fail("a contract needs format: ndjson, as its topic lands.");
  for (const Column& column : pipeline.reading.columns) {
    if (column.is_protected() || column.supplied) continue;
    for (const std::string& name : names_of(column)) {
      const auto disclosure = disclosure_in_line(source, pipeline.reading.envelope(), name);
      if (disclosure) throw ConfigError(column.location, describe_breach(column, name, *disclosure, source));
    }
  }
  pipeline.reading.may_hold_sensitive_fields = std::ranges::any_of(source.columns, &project::Column::is_sensitive);
  const project::Freshness freshness = source.freshness.value_or(project::Freshness());
  pipeline.contract = {.project = project_name,
                       .source = source.name,
                       .owner = source.owner.empty() ? std::nullopt : std::optional(source.owner),
                       .warn_after_seconds = freshness.warn_after_seconds,
                       .max_lag_seconds = freshness.max_lag_seconds};
}

}  // namespace filedge::pipeline
