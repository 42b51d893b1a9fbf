// The three ways in which work fails. They are separate types because a run reacts to each differently.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace filedge {

// A place in a configuration file. Line 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;

  std::string to_string() const;
};

// The user must edit something. Stops a run before any File is recorded.
class ConfigError : public std::runtime_error {
 public:
  explicit ConfigError(const std::string& message) : std::runtime_error(message) {}
  ConfigError(const Location& where, const std::string& message);
};

// Throws ConfigError if something that is stored has a later format than this release knows.
void refuse_later_format(std::string_view what, int64_t found, int64_t known, const Location& where = {});

// What is wrong with a File, and where. Fields that do not apply stay empty.
struct DataFault {
  std::string problem;               // "is not an integer" after a value, else a clause of its own
  std::string remedy;                // a sentence without its full stop
  int64_t row = 0;                   // the first data row is 1
  int64_t line = 0;                  // the first line of the File is 1
  std::string column;                // as the File names it
  std::optional<std::string> value;  // raw; quoted and shortened when shown

  // The value, problem and remedy.
  std::string explanation() const;
  // The place, then the explanation.
  std::string to_string() const;
};

// This File is bad. It is charged an attempt and the run goes on. Whoever catches it adds the File's name.
class DataError : public std::runtime_error {
 public:
  explicit DataError(DataFault fault) : std::runtime_error(fault.to_string()), fault_(std::move(fault)) {}
  const DataFault& fault() const { return fault_; }

 private:
  DataFault fault_;
};

// A database, broker, store or disk is down or full. No File is charged.
class Unavailable : public std::runtime_error {
 public:
  // Waiting can mend a dropped connection, but not a read-only disk or a wrong password.
  enum class Retry { kWorthwhile, kPointless };

  explicit Unavailable(const std::string& message, Retry retry = Retry::kWorthwhile)
      : std::runtime_error(message), retry_(retry) {}
  bool worth_retrying() const { return retry_ == Retry::kWorthwhile; }

 private:
  Retry retry_;
};

}  // namespace filedge
