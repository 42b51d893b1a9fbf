#include "streamt/project/parse/variables.h"

#include <cstdlib>
#include <optional>

#include "base/file.h"
#include "base/text.h"

namespace filedge::project {
namespace {

constexpr size_t kNone = std::string::npos;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Absent when a quote is left open.
std::optional<std::string> unquote(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(trim(text.substr(0, text.find(" #"))));
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) return value;
    const bool escapes = text[i] == '\\' && i + 1 < text.size() && (text[i + 1] == text[0] || text[i + 1] == '\\');
    value += text[escapes ? ++i : i];
  }
  return std::nullopt;
}

}  // namespace

void Variables::read_file(const std::string& path, Diagnostics& diagnostics) {
  if (!path_exists(path)) return;
  std::string contents = File::open(path).read_up_to(1 << 20);
  if (contents.starts_with(kByteOrderMark)) contents.erase(0, kByteOrderMark.size());
  std::erase(contents, '\r');
  int number = 0;
  for (const std::string& raw_line : split(contents, '\n')) {
    ++number;
    std::string_view line = trim(raw_line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with("export ")) line.remove_prefix(7);
    const size_t equals = line.find('=');
    if (auto value = equals == kNone ? std::nullopt : unquote(trim(line.substr(equals + 1)))) {
      values_[std::string(trim(line.substr(0, equals)))] = std::move(*value);
    } else {
      diagnostics.error(code::kVariable, {path, number}, "write this line as NAME=value, and close any quote.");
    }
  }
}

const char* Variables::find(const std::string& name) const {
  if (const char* value = std::getenv(name.c_str())) return value;
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second.c_str();
}

bool Variables::expand(config::Node& node, Diagnostics& diagnostics) const {
  bool complete = true;
  for (config::Node& child : node.children) complete &= expand(child, diagnostics);
  std::string& text = node.text;
  for (size_t start = text.find("${"); start != kNone; start = text.find("${", start)) {
    const size_t end = text.find('}', start);
    if (end == kNone) break;
    const std::string inside = text.substr(start + 2, end - start - 2);
    const size_t split_at = inside.find(":-");
    const std::string name = inside.substr(0, split_at);
    const char* found = find(name);
    if (found == nullptr && split_at == kNone) {
      diagnostics.error(code::kVariable, node.location,
                        "the variable " + quote(name) + " is not set. Export it, or put it in .env.");
      complete = false;
    }
    std::string value = found == nullptr ? "" : found;
    if (value.empty() && split_at != kNone) value = inside.substr(split_at + 2);
    text.replace(start, end + 1 - start, value);
    start += value.size();
  }
  return complete;
}

}  // namespace filedge::project
