#include "streamt/project/diagnostics.h"

#include <charconv>

namespace filedge::project {

std::string Diagnostic::to_string() const {
  return location.file.empty() ? message : location.to_string() + ": " + message;
}

void Diagnostics::error(std::string_view code, const Location& where, std::string message) {
  errors.push_back({code, where, std::move(message)});
}

void Diagnostics::warn(std::string_view code, const Location& where, std::string message) {
  warnings.push_back({code, where, std::move(message)});
}

void Diagnostics::error(std::string_view code, const ConfigError& fault, const std::string& file) {
  std::string_view text = fault.what();
  Location where{file};
  if (text.starts_with(file + ":")) {
    text.remove_prefix(file.size() + 1);
    std::from_chars(text.data(), text.data() + text.size(), where.line);
    text.remove_prefix(text.find(' ') + 1);
  }
  error(code, where, std::string(text));
}

void Diagnostics::stop_on_errors() const {
  if (!errors.empty()) throw Refusal();
}

void Refusal::add_to(Diagnostics& diagnostics) const {
  if (!code_.empty()) diagnostics.error(code_, where_, what());
}

}  // namespace filedge::project
