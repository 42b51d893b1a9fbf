#include <memory>

#include "base/output_file.h"
#include "base/text.h"
#include "deploying.h"
#include "streamt/deploy/plan_file.h"

namespace filedge::streamt {
namespace {

struct Options {
  PlanFlags flags;
  bool offline = false;
  std::string out;
};

bool is_saved_plan(std::string_view start) { return start.starts_with("{\n  \"plan_version\":"); }

void plan(const Options& options, Invocation& run) {
  deploy::PlanOptions plan_options = options.flags.parse();
  plan_options.offline = options.offline;
  Workspace workspace(run, deploy::State::Access::kRead, options.offline);
  const deploy::Plan plan = make_plan(workspace.deployment(), plan_options, run.diagnostics);
  run.data = describe(workspace.deployment(), plan);
  run.say(text_of(plan));
  if (options.out.empty()) return;
  write_output(options.out, dump_json(run.data, 2) + "\n",
               {.is_earlier = is_saved_plan, .way_out = "Name another with --out."});
  run.say(options.offline ? "Saved, to read only: an offline plan cannot be applied."
                          : "Saved. Apply exactly this with --plan " + shell_word(options.out));
}

}  // namespace

cli::Command plan_command(const Common& common) {
  const auto options = std::make_shared<Options>();
  cli::Command command{
      .name = "plan",
      .summary = "Show what apply would change, and what blocks it. Changes nothing.",
      .options = {{"--offline", &options->offline, "Ask no server: compare with the recorded state"},
                  {"--out", &options->out, "Save the plan, for apply --plan", "PATH"}},
      .examples = {"streamt plan", "streamt plan --env prod --out prod.plan.json"},
      .run = Invocation::of(common, "plan", [options](Invocation& run) { plan(*options, run); }),
  };
  for (cli::Option& option : options->flags.options()) command.options.push_back(std::move(option));
  return command;
}

}  // namespace filedge::streamt
