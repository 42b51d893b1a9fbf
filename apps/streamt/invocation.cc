#include "invocation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "base/file.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"
#include "format/schema/schema.h"

namespace filedge::streamt {
namespace {

using project::Diagnostic;
namespace code = project::code;

void print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

std::function<int()> Invocation::of(const Common& common, std::string command, std::function<void(Invocation&)> work) {
  return [&common, command = std::move(command), work = std::move(work)] {
    stop_on_signals();
    Invocation invocation(common);
    invocation.attempt(work);
    invocation.finish(command);
    return invocation.diagnostics.errors.empty() ? 0 : 1;
  };
}

void Invocation::attempt(const std::function<void(Invocation&)>& work) {
  try {
    work(*this);
  } catch (const project::Refusal& refusal) {
    refusal.add_to(diagnostics);
  } catch (const FileError& error) {
    diagnostics.error(code::kFile, {}, error.what());
  } catch (const Unavailable& error) {
    diagnostics.error(code::kUnavailable, {}, error.what());
  } catch (const schema::BadSchema& error) {
    diagnostics.error(code::kSchemaInvalid, {},
                      std::string("a schema in the registry cannot be used: ") + error.what());
  } catch (const ConfigError& error) {
    diagnostics.error(code::kMissingConfig, {}, error.what());
  }
}

project::LoadOptions Invocation::load_options() const {
  return {common_.project_dir == "." ? "" : common_.project_dir, common_.environment};
}

project::Project& Invocation::load(const std::optional<std::string>& environment) {
  return project_.emplace(load_project({load_options().folder, environment}, diagnostics));
}

project::Project& Invocation::load_valid(project::ColumnFaults faults) {
  project::Project& project = load();
  work_out_columns(project, faults, diagnostics);
  check_rules(project, diagnostics);
  diagnostics.stop_on_errors();
  return project;
}

void Invocation::say(std::string_view text) {
  if (common_.output == "json" || text.empty()) return;
  show_warnings();
  print(printable_lines(text) + (text.ends_with('\n') ? "" : "\n"));
}

std::string Invocation::without_secrets(std::string message) const {
  return project_ ? project_->environment.runtime.scrub(std::move(message)) : message;
}

void Invocation::show_warnings() {
  for (; warnings_shown_ < diagnostics.warnings.size(); ++warnings_shown_) {
    const Diagnostic& warning = diagnostics.warnings[warnings_shown_];
    log::warning(warning.code, fmt::format("{} [{}]", warning.to_string(), warning.code));
  }
}

void Invocation::finish(const std::string& command) {
  for (Diagnostic& error : diagnostics.errors) {
    // Only these repeat what a server said.
    if (error.code == code::kFlinkSql || error.code == code::kUnavailable || error.code == code::kDeployFailed) {
      error.message = without_secrets(std::move(error.message));
    }
  }
  std::ranges::stable_sort(diagnostics.errors, {},
                           [](const Diagnostic& error) { return std::tie(error.location.file, error.location.line); });
  if (common_.output != "json") {
    show_warnings();
    for (const Diagnostic& error : diagnostics.errors)
      log::error(error.code, fmt::format("{} [{}]", error.to_string(), error.code));
    return;
  }
  const auto entries = [](const std::vector<Diagnostic>& found) {
    Json list = Json::array();
    for (const Diagnostic& entry : found) {
      list.push_back({{"code", entry.code}, {"message", entry.message}});
      if (!entry.location.file.empty()) list.back()["location"] = entry.location.to_string();
    }
    return list;
  };
  const Json envelope{{"status", diagnostics.errors.empty() ? "ok" : "error"},
                      {"command", command},
                      {"data", std::move(data)},
                      {"errors", entries(diagnostics.errors)},
                      {"warnings", entries(diagnostics.warnings)}};
  print(dump_json(envelope, 2) + "\n");
}

}  // namespace filedge::streamt
