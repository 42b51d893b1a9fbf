#include "cli/command.h"
#include "commands.h"

int main(int argc, char** argv) {
  using namespace filedge;
  return cli::run_program(
      {
          .name = "filedge",
          .summary = "Load Files into a database exactly once, with proof.",
          .subcommands =
              {
                  app::init_command(),     app::inspect_command(),     app::preview_command(),
                  app::validate_command(), app::healthcheck_command(), app::run_command(),
                  app::status_command(),   app::lineage_command(),     app::trace_command(),
                  app::verify_command(),   app::serve_command(),       app::export_audit_command(),
                  app::requeue_command(),  app::dismiss_command(),     app::migrate_command(),
                  app::undo_command(),     app::erase_command(),       app::redrop_quarantine_command(),
                  app::decrypt_command(),  app::compact_command(),     app::completion_command(),
                  app::author_command(),
              },
      },
      argc, argv);
}
