// The commands of `filedge`, each in a file of its name.
#pragma once

#include "cli/command.h"

namespace filedge::app {

cli::Command author_command();
cli::Command healthcheck_command();
cli::Command lineage_command();
cli::Command requeue_command();
cli::Command run_command();
cli::Command status_command();
cli::Command inspect_command();
cli::Command preview_command();
cli::Command decrypt_command();
cli::Command redrop_quarantine_command();
cli::Command init_command();
cli::Command verify_command();
cli::Command migrate_command();
cli::Command undo_command();
cli::Command trace_command();
cli::Command erase_command();
cli::Command dismiss_command();
cli::Command export_audit_command();
cli::Command serve_command();
cli::Command completion_command();
cli::Command compact_command();
cli::Command validate_command();

}  // namespace filedge::app
