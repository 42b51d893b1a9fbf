// Looking into JSON text without converting it, so that records land with the digits and escapes that were sent.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace filedge::fetch {

// Takes out the white space between the tokens of valid JSON.
std::string minify(std::string_view text);

// One value in text that is valid and minified. The text must outlive it.
class JsonView {
 public:
  explicit JsonView(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }
  bool is_object() const { return text_.starts_with('{'); }
  bool is_array() const { return text_.starts_with('['); }
  bool is_null() const { return text_ == "null"; }

  // A string's contents or a number's digits; nothing for any other value.
  std::optional<std::string> scalar() const;

  // The member named `path`, else the value that its dots lead to. An empty path is this value.
  std::optional<JsonView> find(std::string_view path) const;

  // These do nothing for a value of another kind.
  void for_each_element(const std::function<void(JsonView)>& visit) const;
  void for_each_member(const std::function<void(const std::string& key, JsonView)>& visit) const;

  // A spelling that the order of keys, escapes and a fraction's last zeros do not change. States hold hashes of it,
  // so it never changes.
  void append_canonical(std::string& out) const;

 private:
  std::optional<JsonView> member(std::string_view name) const;

  std::string_view text_;
};

}  // namespace filedge::fetch
