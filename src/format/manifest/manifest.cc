#include "format/manifest/manifest.h"

#include "base/text.h"
#include "base/time.h"
#include "format/manifest/json_internal.h"

namespace filedge::manifest {
namespace {

constexpr int kDeepest = 100;

std::optional<std::string> text_of(const Json& value) {
  if (value.is_string()) return storable(value.get_ref<const std::string&>());
  if (value.is_number()) return value.dump();
  return std::nullopt;
}

// A time that cannot be read stays in the payload alone.
std::optional<std::string> time_of(const Json& value) {
  auto text = text_of(value);
  return text && value.is_string() && parse_timestamp(*text) ? text : std::nullopt;
}

Outcome interpret(const Json& root, std::string_view text) {
  const Json& facet = dig(root, {"run", "facets", "_filedgeManifest"});
  const Json& version = dig(facet, {"manifest_version"});
  if (!version.is_null() && version != "1") {
    return Invalid{"manifest_unsupported_version", "manifest_version must be \"1\""};
  }

  Manifest manifest{.source_type = text_of(dig(root, {"job", "namespace"})).value_or(""),
                    .source_name = text_of(dig(root, {"job", "name"})).value_or(""),
                    .version = "1",
                    .producer = text_of(dig(root, {"producer"})),
                    .external_run_id = text_of(dig(root, {"run", "runId"})),
                    .started_at = time_of(dig(facet, {"started_at"})),
                    .finished_at = time_of(dig(root, {"eventTime"})),
                    .payload = storable(text)};
  if (manifest.source_type.empty() || manifest.source_name.empty()) {
    return Invalid{"manifest_missing_required_field", "it needs job.namespace and job.name"};
  }

  if (const Json& count = dig(facet, {"record_count"}); !count.is_null()) {
    if (!count.is_number_unsigned() || count.get<int64_t>() < 0) {
      return Invalid{"manifest_malformed_json", "record_count must be a whole number"};
    }
    manifest.record_count = count.get<int64_t>();
  }

  for (const Json& input : dig(root, {"inputs"})) {
    const Json& facets = dig(input, {"facets"});
    if (!manifest.owner) manifest.owner = text_of(dig(facets, {"_contract", "owner"}));
    if (!facets.contains("_sourceRange")) continue;
    const Json& range = dig(facets, {"_sourceRange"});
    if (!range.is_object()) return Invalid{"manifest_invalid_source_range", "_sourceRange must be an object"};
    if (!manifest.source_range) manifest.source_range = dump_json(range);
  }
  return manifest;
}

}  // namespace

Outcome parse(std::string_view text) {
  if (text.size() > kLargestBytes) return Invalid{"manifest_malformed_json", "it is over the limit of 1 MiB"};

  bool too_deep = false;
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep = too_deep || depth > kDeepest;
    return !too_deep;
  };
  const Json root = Json::parse(text, limit_depth, /*allow_exceptions=*/false);
  if (too_deep) return Invalid{"manifest_malformed_json", "it is nested deeper than the limit of 100"};
  if (!root.is_object()) return Invalid{"manifest_malformed_json", "it is not a JSON object"};
  return interpret(root, text);
}

}  // namespace filedge::manifest
