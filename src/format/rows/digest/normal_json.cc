#include "format/rows/digest/normal_json.h"

#include <simdjson.h>

#include <map>

#include "base/text.h"
#include "format/rows/digest/exact_number.h"

namespace filedge::rows {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int kMostDepth = 1'100;

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string normal(ondemand::value value, int depth) {
  if (depth > kMostDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  const ondemand::json_type type = value.type();
  std::vector<std::string> parts;
  if (type == ondemand::json_type::array) {
    for (auto item : value.get_array()) parts.push_back(normal(item.value(), depth + 1));
    return "[" + join(parts, ",") + "]";
  }
  if (type == ondemand::json_type::object) {
    std::map<std::string, std::string> members;
    for (ondemand::field field : value.get_object()) {
      const std::string key(field.unescaped_key(/*allow_replacement=*/false).value());
      members[key] = normal(field.value(), depth + 1);
    }
    parts.reserve(members.size());
    for (const auto& [key, member] : members) parts.push_back(in_quotes(key) + ":" + member);
    return "{" + join(parts, ",") + "}";
  }
  if (type == ondemand::json_type::string) return in_quotes(value.get_string().value());
  const std::string_view token = trim(value.raw_json_token());
  const auto number = ExactNumber::parse(token);
  return number ? number->to_string() : std::string(token);
}

}  // namespace

std::string normal_json(std::string_view text) {
  thread_local ondemand::parser parser;
  // In brackets, since a lone scalar is read in another way.
  const simdjson::padded_string padded("[" + std::string(text) + "]");
  try {
    if (parser.capacity() < padded.size() && parser.allocate(padded.size(), kMostDepth + 8) != simdjson::SUCCESS)
      throw std::bad_alloc();
    ondemand::document document = parser.iterate(padded);
    const std::string list = normal(document.get_value(), 0);
    return list.substr(1, list.size() - 2);
  } catch (const simdjson::simdjson_error&) {
    return std::string(text);
  }
}

}  // namespace filedge::rows
