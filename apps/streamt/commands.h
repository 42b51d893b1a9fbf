// The commands of `streamt`, each in a file of its name.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"

namespace filedge::streamt {

// The options that every command takes.
struct Common {
  std::string output = "text";
  std::string project_dir;
  std::optional<std::string> environment;
};

cli::Command init_command(const Common& common);
cli::Command validate_command(const Common& common);
cli::Command compile_command(const Common& common);
cli::Command lineage_command(const Common& common);
cli::Command import_command(const Common& common);
cli::Command land_command(const Common& common);
cli::Command plan_command(const Common& common);
cli::Command apply_command(const Common& common);
cli::Command adopt_command(const Common& common);
cli::Command test_command(const Common& common);
cli::Command status_command(const Common& common);
cli::Command list_command(const Common& common);
cli::Command show_command(const Common& common);

}  // namespace filedge::streamt
