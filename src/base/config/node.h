// A YAML value that knows where it was written. Every accessor throws ConfigError with that place.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace filedge::config {

struct Node {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  Location location;           // of the key, for a map's value
  std::string key;             // for a list's item, the list's key
  std::string text;            // of a scalar
  bool quoted = false;         // written so that YAML reads it as a string whatever it holds
  std::vector<Node> children;  // a list's items or a map's values, in order

  // Any scalar, as written.
  const std::string& as_string() const;
  // A scalar that is not empty and has no NUL.
  const std::string& as_name() const;
  bool as_bool() const;
  int64_t as_integer(int64_t lowest, int64_t highest = std::numeric_limits<int32_t>::max()) const;
  double as_number(double lowest, double highest) const;
  const std::vector<Node>& as_list() const;
  const std::vector<Node>& as_map() const;
  // A list's items, or a lone scalar as a list of one.
  std::vector<const Node*> as_one_or_more() const;
  // The position of this scalar among `words`.
  size_t as_one_of(const std::vector<std::string>& words) const;

  template <typename T>
  T as_choice(std::initializer_list<std::pair<const char*, T>> choices) const {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& choice : choices) words.emplace_back(choice.first);
    return choices.begin()[as_one_of(words)].second;
  }

  // A key with no value counts as absent.
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
  // Refuses any other key of this map, suggesting the nearest.
  void allow_keys(const std::vector<std::string>& names) const;

  [[noreturn]] void fail(const std::string& message) const;
};

}  // namespace filedge::config
