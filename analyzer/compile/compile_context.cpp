#include "analyzer/compile/compile_context.h"

namespace culens {
namespace {

template <class Answer>
Answer remembered(std::mutex& mutex, std::map<fs::path, Answer>& answers, const fs::path& program,
                  Answer (*ask)(const fs::path&, const CommandRunner&), const CommandRunner& runner) {
  const std::scoped_lock lock(mutex);
  const auto known = answers.find(program);
  return known != answers.end() ? known->second : answers[program] = ask(program, runner);
}

} // namespace

ProcessLimits CompileContext::limits() const {
  ProcessLimits limits{.cancellation = &cancellation};
  if (options.timeout_seconds)
    limits.timeout =
        std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*options.timeout_seconds));
  return limits;
}

double CompileContext::elapsedMs() const {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
}

OptionalText CompileContext::toolkitVersionOf(const fs::path& compiler) {
  return remembered(mutex_, toolkit_versions_, compiler, toolkitVersion, runner);
}

HostCompiler CompileContext::hostCompilerAt(const fs::path& program) {
  return remembered(mutex_, host_compilers_, program, describeHostCompiler, runner);
}

} // namespace culens
