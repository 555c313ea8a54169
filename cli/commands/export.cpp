#include <algorithm>

#include "analyzer/report/text/phrases.h"
#include "analyzer/stored/code_view.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"

namespace culens {
namespace {

/// By its name in the run, its path from the working folder, or the end of its name.
const Unit* unitNamed(const Run& run, const std::string& query) {
  const std::string path = nameUnder(run.info.root, resolvePath(query, fs::current_path()));
  std::vector<const Unit*> found;
  for (const Unit& unit : run.units) {
    if (unit.name.display() == query || unit.name.display() == path)
      return &unit;
    if (unit.name.display().ends_with("/" + query))
      found.push_back(&unit);
  }
  if (found.size() > 1)
    throw Error("'{}' fits {} files; give more of its path, as in {}", query, found.size(),
                found.front()->name.display());
  return found.empty() ? nullptr : found.front();
}

struct Export {
  KernelChoice choice;
  std::string what;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    choice.declare(options, {"KERNEL_OR_FILE", "", "A kernel, or a compiled file for all of its kernels", true});
    constexpr auto kinds = namesOf(Artifact{});
    options.choice({"--what", "", "The artifact", true}, {kinds.begin(), kinds.end()}, what);
    store.declare(options);
    output.declare(options, {});
  }

  ExitCode run() {
    const Artifact kind = enumNamed<Artifact>(what).value_or(Artifact::ptx);
    if ((kind == Artifact::cubin || kind == Artifact::fatbin) && output.isTerminal())
      throw Error("a {} is binary; write it to a file with -o", what);
    Engine& engine = store.engine();
    const Assessment assessment = engine.assessRun(engine.resolveRun(choice.run));
    const Unit* unit = unitNamed(*assessment.run, choice.query);
    const std::vector<KernelResult> results =
        unit != nullptr ? std::vector<KernelResult>() : choice.choose(assessment).kernels;
    if (unit == nullptr)
      unit = results.front().unit;
    catchInterrupts();
    const Target& target = chooseTarget(*unit, kind, results);
    output.write(kind == Artifact::ir ? optimizedIr(engine.store(), *unit, target)
                                      : loadArtifact(engine.store(), kind, *unit, target,
                                                     results.empty() ? nullptr : results.front().kernel));
    return ExitCode::done;
  }

  [[nodiscard]] const Target& chooseTarget(const Unit& unit, Artifact kind,
                                           const std::vector<KernelResult>& results) const {
    const std::vector<Arch> wanted = parseArchs(choice.filter.archs);
    std::vector<std::string> archs;
    std::vector<const Target*> targets;
    for (const Target& target : unit.facts->targets) {
      archs.push_back(target.arch);
      const bool has_kernel =
          std::ranges::any_of(results, [&](const KernelResult& result) { return &result.target() == &target; });
      if (has_kernel ||
          (results.empty() && (wanted.empty() || std::ranges::count(wanted, parseArch(target.arch)) > 0)))
        targets.push_back(&target);
    }
    if (targets.empty())
      throw Error("{} was compiled for {}", unit.name.display(),
                  archs.empty() ? "no target" : archsText(archs) + " only");
    // Targets that share their artifact, or have none, are no choice to make.
    const auto artifact = [&](const Target* target) {
      return kind == Artifact::ptx ? target->ptx : target->cubin;
    };
    std::ranges::stable_partition(targets, [&](const Target* target) { return artifact(target).has_value(); });
    for (const Target* target : targets)
      if (kind != Artifact::fatbin && artifact(target) && artifact(target) != artifact(targets.front()) &&
          target->arch != targets.front()->arch)
        throw Error("there is {} for {}; choose one with --arch", what, archsText(archs));
    return *targets.front();
  }
};

const Subcommand<Export> export_command("export",
                                        "Write a kernel's or a file's PTX, SASS, cubin, fatbin or LLVM IR");

} // namespace
} // namespace culens
