#include "analyzer/compile/unit_files.h"
#include "analyzer/findings/rules.h"
#include "analyzer/findings/trials.h"
#include "analyzer/formats/kernel_attribute.h"
#include "analyzer/formats/ptx.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/trial_plans.h"

#include <atomic>

namespace culens {
namespace {

class AttributeTrials {
public:
  AttributeTrials(const TuningJob& job, std::int64_t block)
      : job_(job), kernel_(*job.compiler.original.kernel), block_(block),
        is_ptx_(job.compiler.invocation().driver->traits.takes_ptx) {}

  [[nodiscard]] Trial run(const Attempt& attempt) {
    Trial trial;
    try {
      const CompiledTrial compiled =
          job_.compiler.compile({.edit = [&](std::string_view text) { return edited(text, attempt); }});
      if (compiled.assessment.kernels.empty()) {
        trial = TrialJudge::failure(compiled);
      } else {
        requireEffect(compiled, attempt);
        trial = job_.judge.judge(compiled, compiled.assessment.kernels.front(), job_.judge.fixedValues());
        sliced = sliced || compiled.sliced;
      }
    } catch (const Error& failure) {
      trial = {.error = failure.what(), .error_file = kernel_.file, .error_line = kernel_.line};
    }
    trial.attribute = is_ptx_ ? directiveOf(attempt) : "__" + nameOf(attempt) + "__" + argumentsOf(attempt);
    return trial;
  }

  std::atomic<bool> sliced = false;

private:
  static std::string nameOf(const Attempt& attempt) { return attempt.blocks ? "launch_bounds" : "maxnreg"; }
  static std::string directiveOf(const Attempt& attempt) {
    return fmt::format(".maxnreg {}", attempt.registers.value_or(0));
  }

  [[nodiscard]] std::string argumentsOf(const Attempt& attempt) const {
    return attempt.blocks ? fmt::format("({}, {})", block_, *attempt.blocks)
                          : fmt::format("({})", attempt.registers.value_or(0));
  }

  [[nodiscard]] std::string edited(std::string_view text, const Attempt& attempt) const {
    if (is_ptx_)
      return withRegisterCap(text, kernel_.mangled, attempt.registers.value_or(0));
    FileNamer namer(job_.compiler.context.root, job_.compiler.invocation().directory);
    OptionalText result = withKernelAttribute(
        text, [&](const std::string& file) { return namer(file) == kernel_.file; }, kernel_.line.value_or(0),
        nameOf(attempt) + argumentsOf(attempt));
    if (!result)
      throw Error("there is no `__global__` at the kernel's line");
    return std::move(*result);
  }

  static void requireEffect(const CompiledTrial& compiled, const Attempt& attempt) {
    const PtxModule module = parsePtxModule(compiled.ptx);
    const PtxFunction* entry = module.find(compiled.assessment.kernels.front().kernel->mangled);
    if (entry == nullptr ||
        (attempt.blocks ? entry->min_blocks != attempt.blocks : !contains(entry->text, ".maxnreg")))
      throw Error("the attribute had no effect; another declaration of the kernel may have one of its own");
  }

  const TuningJob& job_;
  const Kernel& kernel_;
  std::int64_t block_;
  bool is_ptx_;
};

} // namespace

void tryAttributes(const TuningJob& job, Tuning& tuning) {
  const KernelResult& original = job.compiler.original;
  if (!canBeTuned(original))
    throw Error("{} gives its warps their registers with setmaxnreg, so a cap on them has no effect; try its tile "
                "sizes with --set",
                original.kernel->family);
  for (const std::vector<Expression>* parts : {&job.request.launch.block, &job.request.launch.grid})
    for (const Expression& part : *parts)
      std::ignore = evaluateWith(part, job.judge.fixedValues());
  const CompiledTrial unchanged = job.compiler.calibrate();
  tuning.trials = {job.judge.judgeUnchanged(unchanged, job.judge.fixedValues())};
  const Occupancy launch = tuning.trials.front().occupancy.value_or(Occupancy());

  std::vector<Attempt> attempts;
  if (job.request.registers.empty())
    attempts = attemptsFor(*limitsOf(tuning.arch), unchanged.assessment.kernels.front(), launch);
  for (const std::int64_t cap : job.request.registers)
    attempts.push_back({.registers = cap});
  // Bounds would also change the block that the PTX was generated for.
  if (job.compiler.invocation().driver->traits.takes_ptx)
    std::erase_if(attempts, [](const Attempt& attempt) { return attempt.blocks; });

  AttributeTrials trials(job, launch.block);
  tuning.trials.resize(attempts.size() + 1);
  job.run_each(attempts.size(),
               [&](std::size_t index) { tuning.trials[index + 1] = trials.run(attempts[index]); });
  tuning.unchecked = trials.sliced;
}

} // namespace culens
