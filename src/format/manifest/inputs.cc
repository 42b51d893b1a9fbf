#include "format/manifest/inputs.h"

#include "base/text.h"
#include "format/manifest/json_internal.h"

namespace filedge::manifest {

std::vector<MergedInput> merged_inputs(std::string_view payload) {
  std::vector<MergedInput> files;
  if (payload.find("_filedgeInput") == std::string_view::npos) return files;
  const Json root = Json::parse(payload, nullptr, /*allow_exceptions=*/false);
  for (const Json& input : dig(root, {"inputs"})) {
    const Json& origin = dig(input, {"facets", "_filedgeInput"});
    const auto text = [&](const char* key) {
      const Json& value = dig(origin, {key});
      return value.is_string() ? storable(value.get_ref<const std::string&>()) : "";
    };
    MergedInput file{
        .name = text("name"),
        .text_sha256 = text("text_sha256"),
        .record_count = dig(origin, {"record_count"}).is_number_integer() ? origin["record_count"].get<int64_t>() : 0,
        .has_offsets = !dig(input, {"facets", "_sourceRange", "start_offset"}).is_null(),
        .had_manifest = dig(input, {"namespace"}) != "file",
        .is_empty = dig(origin, {"record_count"}) == 0,
        .is_only_its_end = dig(origin, {"skipped_records"}) > 0};
    for (const Json& batch : dig(origin, {"within"})) {
      if (batch.is_string()) file.within.push_back(storable(batch.get_ref<const std::string&>()));
    }
    if (file.text_sha256.empty()) file.text_sha256 = text("content_sha256");
    if (file.text_sha256.empty() || (!files.empty() && files.back().text_sha256 == file.text_sha256)) continue;
    files.push_back(std::move(file));
  }
  return files;
}

}  // namespace filedge::manifest
