#include "analyzer/occupancy/occupancy.h"

#include "analyzer/engine/engine.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/kernel_text.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/output.h"

namespace culens {
namespace {

struct Calculator {
  std::string arch;
  Figure registers;
  Figure block;
  Figure shared;
  Figure dynamic_shared;
  Figure barriers;
  Output output;

  void declare(Options& options) {
    options.text({"--arch", "ARCH", "The architecture, as in sm_90", true}, arch);
    options.integer({"--registers", "N", "Registers of a thread", true}, 0, max_registers_per_thread, registers);
    options.integer({"--block", "N", "Threads of a block", true}, 1, INT32_MAX, block);
    options.size({"--shared", "SIZE", "Shared memory that the kernel declares"}, shared);
    options.size({"--dynamic-shared", "SIZE", "Shared memory that the launch asks for"}, dynamic_shared);
    options.integer({"--barriers", "N", "Barriers that the kernel uses"}, 0, max_barriers_per_block, barriers);
    output.declare(options);
  }

  ExitCode run() {
    const std::string name = parseArchs({arch}).front().name();
    const ArchLimits* limits = limitsOf(name);
    if (limits == nullptr)
      throw Error("the limits of {} are not known; those of {} are", name, join(knownArchitectureNames(), ", "));
    Occupancy occupancy = computeOccupancy(*limits, {block.value_or(0), registers.value_or(0), shared.value_or(0),
                                                     dynamic_shared.value_or(0), barriers.value_or(0)});
    occupancy.block_source = LaunchSource::config;
    occupancy.dynamic_shared_source = LaunchSource::config;
    output.write(output.format == "json" ? occupancyJson(occupancy)
                                         : occupancyText(name, occupancy, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Calculator> occupancy_command("occupancy", "Calculate the occupancy of a launch");

} // namespace
} // namespace culens
