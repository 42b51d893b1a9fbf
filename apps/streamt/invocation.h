// One run of a command: its findings and its result, shown as text or in the JSON envelope.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "commands.h"
#include "streamt/project/project.h"

namespace filedge::streamt {

class Invocation {
 public:
  // The `run` of a command. Whatever `work` throws becomes an error, and any error the exit code 1.
  static std::function<int()> of(const Common& common, std::string command, std::function<void(Invocation&)> work);

  const Common& common() const { return common_; }
  project::LoadOptions load_options() const;

  // Reads the chosen project. It may have errors, and its models have no columns yet.
  project::Project& load() { return load(common_.environment); }
  project::Project& load(const std::optional<std::string>& environment);
  // Also works out the columns and checks the rules, and stops at errors.
  project::Project& load_valid(project::ColumnFaults faults);

  // Writes lines for people to stdout, after the warnings so far. Does nothing under `-o json`.
  void say(std::string_view text);

  project::Diagnostics diagnostics;
  Json data = Json::object();

 private:
  explicit Invocation(const Common& common) : common_(common) {}

  void attempt(const std::function<void(Invocation&)>& work);
  void show_warnings();
  void finish(const std::string& command);
  std::string without_secrets(std::string message) const;

  const Common& common_;
  std::optional<project::Project> project_;
  size_t warnings_shown_ = 0;
};

}  // namespace filedge::streamt
