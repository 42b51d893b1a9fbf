#include "commands.h"

int main(int argc, char** argv) {
  using namespace filedge;
  using namespace filedge::streamt;
  Common common;
  cli::Command program{
      .name = "streamt",
      .summary =
          "Declare Kafka topics as contracts, check them, land them in tables, and deploy the models that read them.",
      .options = {{"-p,--project-dir", &common.project_dir, "The project's folder (default: this one)", "DIR"},
                  {"-e,--env", &common.environment, "The environment (default: $STREAMT_ENV)", "NAME"},
                  {.names = "-o,--output",
                   .target = &common.output,
                   .help = "The form of the output",
                   .choices = {"text", "json"}}},
      .examples = {"streamt init", "streamt validate", "streamt -o json plan --env prod"},
      .subcommands = {init_command(common), validate_command(common), compile_command(common), lineage_command(common),
                      import_command(common), land_command(common), plan_command(common), apply_command(common),
                      adopt_command(common), test_command(common), status_command(common), list_command(common),
                      show_command(common)},
  };
  // So that each command's help shows them too.
  for (cli::Command& command : program.subcommands) {
    command.options.insert(command.options.end(), program.options.begin(), program.options.end());
  }
  return cli::run_program(program, argc, argv);
}
