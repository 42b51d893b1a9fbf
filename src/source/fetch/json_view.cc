#include "source/fetch/json_view.h"

#include <algorithm>
#include <vector>

#include "base/json.h"

namespace filedge::fetch {
namespace {

size_t end_of_string(std::string_view text, size_t start) {
  size_t at = start + 1;
  while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

// For a value inside an array or an object.
size_t end_of_value(std::string_view text, size_t at) {
  for (int depth = 0;;) {
    const char c = text[at];
    const bool closes = c == '}' || c == ']';
    if (depth == 0 && (closes || c == ',')) return at;
    depth += c == '{' || c == '[' ? 1 : closes ? -1 : 0;
    at = c == '"' ? end_of_string(text, at) : at + 1;
  }
}

// A string with half of a surrogate pair keeps its escapes.
std::string contents_of(std::string_view token) {
  if (token.find('\\') != std::string_view::npos) {
    const Json parsed = Json::parse(token, nullptr, /*allow_exceptions=*/false);
    if (parsed.is_string()) return parsed.get<std::string>();
  }
  return std::string(token.substr(1, token.size() - 2));
}

// Goes on while `visit` returns true.
template <typename Visit>
void walk_members(std::string_view object, const Visit& visit) {
  for (size_t at = 1; at + 1 < object.size();) {
    const size_t colon = end_of_string(object, at);
    const size_t end = end_of_value(object, colon + 1);
    if (!visit(contents_of(object.substr(at, colon - at)), JsonView(object.substr(colon + 1, end - colon - 1)))) return;
    at = end + 1;
  }
}

void append_counted(std::string& out, const std::string& text) {
  out.append(1, '"').append(std::to_string(text.size())).append(1, ':').append(text);
}

std::string_view without_last_zeros(std::string_view token) {
  if (token.find('.') == std::string_view::npos || token.find_first_of("eE") != std::string_view::npos) return token;
  token = token.substr(0, token.find_last_not_of('0') + 1);
  return token.substr(0, token.size() - (token.ends_with('.') ? 1 : 0));
}

}  // namespace

std::string minify(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  size_t kept_from = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      at = end_of_string(text, at);
    } else if (text[at++] <= ' ') {
      result += text.substr(kept_from, at - 1 - kept_from);
      kept_from = at;
    }
  }
  result += text.substr(kept_from);
  return result;
}

std::optional<std::string> JsonView::scalar() const {
  if (text_.starts_with('"')) return contents_of(text_);
  if (text_.find_first_of("-0123456789") == 0) return std::string(text_);
  return std::nullopt;
}

std::optional<JsonView> JsonView::member(std::string_view name) const {
  std::optional<JsonView> found;
  if (!is_object()) return found;
  walk_members(text_, [&](const std::string& key, JsonView value) {
    if (key == name) found = value;
    return !found;
  });
  return found;
}

std::optional<JsonView> JsonView::find(std::string_view path) const {
  if (path.empty()) return *this;
  if (const auto whole = member(path)) return whole;
  const size_t dot = path.find('.');
  const auto outer = dot == std::string_view::npos ? std::nullopt : member(path.substr(0, dot));
  return outer ? outer->find(path.substr(dot + 1)) : std::nullopt;
}

void JsonView::for_each_element(const std::function<void(JsonView)>& visit) const {
  if (!is_array()) return;
  for (size_t at = 1; at + 1 < text_.size();) {
    const size_t end = end_of_value(text_, at);
    visit(JsonView(text_.substr(at, end - at)));
    at = end + 1;
  }
}

void JsonView::for_each_member(const std::function<void(const std::string&, JsonView)>& visit) const {
  if (!is_object()) return;
  walk_members(text_, [&](const std::string& key, JsonView value) {
    visit(key, value);
    return true;
  });
}

void JsonView::append_canonical(std::string& out) const {
  if (is_object()) {
    using Member = std::pair<std::string, JsonView>;
    std::vector<Member> members;
    for_each_member([&](const std::string& key, JsonView value) { members.emplace_back(key, value); });
    std::ranges::stable_sort(members, {}, &Member::first);
    out += '{';
    for (const auto& [key, value] : members) {
      append_counted(out, key);
      value.append_canonical(out);
    }
    out += '}';
  } else if (is_array()) {
    out += '[';
    for_each_element([&](JsonView element) { element.append_canonical(out); });
    out += ']';
  } else if (text_.starts_with('"')) {
    append_counted(out, contents_of(text_));
  } else {
    out.append(without_last_zeros(text_)).append(1, ',');
  }
}

}  // namespace filedge::fetch
