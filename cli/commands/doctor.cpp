#include "analyzer/engine/doctor.h"

#include <algorithm>

#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/health_text.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

struct Doctor {
  UnitQuery query;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    declareUnitQuery(options, query);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    catchInterrupts();
    const std::vector<HealthCheck> checks = checkHealth(fs::current_path(), store.database, query);
    output.write(output.format == "json" ? healthJson(checks) : healthText(checks, output.terminal()));
    return std::ranges::count(checks, Health::broken, &HealthCheck::status) > 0 ? ExitCode::cannot_work
                                                                                : ExitCode::done;
  }
};

const Subcommand<Doctor> doctor_command("doctor", "Say what was found, and what to fix");

} // namespace
} // namespace culens
