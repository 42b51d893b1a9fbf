// What streamt has to tell the user. Findings are collected, so that one run reports them all.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "streamt/project/codes.h"

namespace filedge::project {

struct Diagnostic {
  std::string_view code;  // one of codes.h
  Location location;      // no file when the finding is not about one
  std::string message;

  // "file:line: message"
  std::string to_string() const;
};

struct Diagnostics {
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;

  void error(std::string_view code, const Location& where, std::string message);
  void warn(std::string_view code, const Location& where, std::string message);
  // Records a fault that was raised about some line of `file`.
  void error(std::string_view code, const ConfigError& fault, const std::string& file);

  // Throws Refusal if there is an error.
  void stop_on_errors() const;
};

// Ends a command. Its reasons are in the Diagnostics or, for a lone one, in the exception.
class Refusal : public std::runtime_error {
 public:
  Refusal() : std::runtime_error("the project has errors") {}
  Refusal(std::string_view code, const std::string& message, Location where = {})
      : std::runtime_error(message), code_(code), where_(std::move(where)) {}

  void add_to(Diagnostics& diagnostics) const;

 private:
  std::string_view code_;
  Location where_;
};

}  // namespace filedge::project
