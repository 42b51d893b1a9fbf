#include "ingest/audit/checked.h"

#include "base/json.h"

namespace filedge::audit {

std::optional<std::string> Checked::to_text() const {
  if (describe().empty()) return std::nullopt;
  return dump_json({{"signer", signer}, {"totals", totals}, {"checks", checks}});
}

Checked Checked::parse(const std::string& text) {
  const Json fields = text.empty() ? Json() : Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!fields.is_object()) return {};
  return {fields.value("signer", ""), fields.value("totals", ""), fields.value("checks", "")};
}

std::string Checked::describe() const {
  const auto part = [](const char* words, const std::string& value) { return value.empty() ? "" : words + value; };
  return part("; signed by ", signer) + part("; its trailer agrees: ", totals) + part("; checks ", checks);
}

}  // namespace filedge::audit
