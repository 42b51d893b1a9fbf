#include "streamt/project/json_document.h"

#include "format/schema/schema.h"

namespace filedge::project {

Json parse_schema_json(std::string_view text) {
  constexpr int kDeepest = 200;
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > kDeepest) throw schema::BadSchema("it is nested too deeply");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    throw schema::BadSchema("it is not JSON:" + std::string(reason.substr(reason.find(']') + 1)));
  }
}

const Json* find_local_reference(const Json& root, const std::string& reference) {
  if (!reference.starts_with('#')) return nullptr;
  try {
    return &root.at(Json::json_pointer(reference.substr(1)));
  } catch (const Json::exception&) {
    return nullptr;
  }
}

}  // namespace filedge::project
