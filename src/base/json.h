// JSON for output and small documents. Slow to compile: include it from .cc files where you can.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace filedge {

// Objects keep their keys in the order of insertion.
using Json = nlohmann::ordered_json;

// Pure ASCII, so safe for a terminal; never throws on bad UTF-8. Without an indent, one line.
std::string dump_json(const Json& value, std::optional<int> indent = std::nullopt);

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename T>
Json json_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

}  // namespace filedge
