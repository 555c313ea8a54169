#include "analyzer/toolchain/driver.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>

namespace culens {

bool isPtxFile(const fs::path& file) { return lowercase(file.extension().string()) == ".ptx"; }

const Driver& driverOf(const fs::path& compiler, const fs::path& file) {
  // The first that recognizes a command gets it, and the last recognizes all.
  static const std::array drivers{&ptxasDriver(), &nvrtcDriver(), &clangDriver(), &nvccDriver()};
  const std::string program = lowercase(compiler.filename().string());
  return **std::ranges::find_if(drivers, [&](const Driver* driver) { return driver->recognizes(program, file); });
}

Invocation makeInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  const Driver& driver = driverOf(command.compiler, command.file);
  Invocation invocation = driver.invocationOf(command, changes);
  invocation.driver = &driver;
  return invocation;
}

Plan askForPlan(const Invocation& invocation, const PlanRequest& request, const PlannedStep& whole,
                const char* dry_run_flag, Plan (*parse)(std::string_view, const fs::path&, bool)) {
  Command command{whole.arguments, invocation.directory, jobEnvironment(request.job_folder)};
  invocation.addFlags(command, request.job_folder, {dry_run_flag});
  ProcessResult dry_run = request.run(command);
  Plan plan;
  try {
    if (dry_run.succeeded())
      plan = parse(dry_run.errors, request.job_folder, request.device_only);
  } catch (const Error& reason) {
    dry_run.code = 1;
    dry_run.errors += fmt::format("error: {}\n", reason.what());
  }
  for (const std::string_view line : splitLines(dry_run.errors))
    if (!line.starts_with("#$ ") && !line.starts_with(" \""))
      plan.messages.append(line).append("\n");
  if (!dry_run.succeeded())
    plan.refusal = std::move(dry_run);
  if (plan.refusal || plan.not_understood)
    plan.steps = {whole};
  return plan;
}

} // namespace culens
