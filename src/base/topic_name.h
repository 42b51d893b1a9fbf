// The names of Kafka's topics.
#pragma once

#include <string_view>

namespace filedge {

// Whether it has only what Kafka allows in one: letters, digits, '.', '_' and '-'. Those are safe in any SQL's quotes.
inline bool is_topic_name(std::string_view text) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !text.empty() && text.find_first_not_of(kAllowed) == std::string_view::npos;
}

}  // namespace filedge
