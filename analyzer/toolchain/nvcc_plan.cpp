#include "analyzer/toolchain/nvcc_plan.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace culens {
namespace {

bool has(const std::vector<std::string>& arguments, std::string_view word) {
  return std::ranges::find(arguments, word) != arguments.end();
}

Phase phaseOf(const std::vector<std::string>& arguments) {
  const std::string tool = fs::path(arguments.front()).filename();
  if (tool == "cicc")
    return Phase::cicc;
  if (tool == "ptxas")
    return Phase::ptxas;
  if (tool == "cudafe++")
    return Phase::cudafe;
  if (tool == "fatbinary")
    return Phase::fatbinary;
  if (has(arguments, "-E"))
    return Phase::preprocess;
  if (has(arguments, "-c"))
    return Phase::host_compile;
  throw Error("it has an unknown step, {}", tool);
}

void readLine(std::string_view line, Plan& plan) {
  const auto name_end = line.find_first_of("= \"");
  if (name_end != std::string_view::npos && line[name_end] == '=') {
    plan.environment[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
    return;
  }
  std::vector<std::string> arguments = splitStep(line);
  if (arguments.empty() || arguments.front() == "rm")
    return;
  if (std::string& program = arguments.front(); program.starts_with('$')) {
    const std::string name(between(program, "$", "/"));
    program.replace(0, name.size() + 1, plan.variable(name));
  }
  const Phase phase = phaseOf(arguments);
  plan.steps.push_back({.phase = phase, .arguments = std::move(arguments)});
}

std::vector<fs::path> filesNamedBy(const PlannedStep& step, const fs::path& job_folder) {
  const std::string prefix = job_folder.string() + "/";
  std::vector<fs::path> files;
  for (const std::string& argument : step.arguments)
    if (const auto at = argument.find(prefix); at != std::string::npos)
      files.emplace_back(argument.substr(at));
  return files;
}

/// Without cudafe++, each cicc writes the module id that it would have read.
void dropHostSteps(Plan& plan, const fs::path& job_folder) {
  std::set<fs::path> device_inputs;
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    PlannedStep& step = plan.steps[index];
    if (step.phase != Phase::cicc)
      continue;
    if (const auto name = std::ranges::find(step.arguments, "--module_id_file_name");
        step.arguments.end() - name > 1) {
      name[1] += fmt::format(".{}", index);
      if (!has(step.arguments, "--gen_module_id_file"))
        step.arguments.insert(name, "--gen_module_id_file");
    }
    for (fs::path& file : filesNamedBy(step, job_folder))
      device_inputs.insert(std::move(file));
  }
  std::erase_if(plan.steps, [&](const PlannedStep& step) {
    if (step.phase == Phase::preprocess)
      return !device_inputs.contains(argumentValue(step.arguments, "-o").value_or(""));
    return step.phase == Phase::cudafe || step.phase == Phase::host_compile;
  });
}

std::optional<fs::path> productOf(const PlannedStep& step) {
  for (const char* option : {"-o", "--output-file", "--create", "--gen_c_file_name"})
    if (const auto file = argumentValue(step.arguments, option);
        file && std::ranges::count(step.outputs, fs::path(*file)) > 0)
      return *file;
  return std::nullopt;
}

std::string archOf(const PlannedStep& step) {
  const auto arch = argumentValue(step.arguments, "-arch");
  if (!arch)
    throw Error("its {} step names no architecture", nameOf(step.phase));
  return *arch;
}

/// One cicc run may feed several ptxas runs, one that only checks the PTX, or none.
void addTargetsOf(int cicc_index, Plan& plan) {
  PlannedStep& cicc = plan.steps[static_cast<std::size_t>(cicc_index)];
  const PlannedTarget unassembled{.arch = archOf(cicc),
                                  .virtual_arch = archOf(cicc),
                                  .ptx_step = cicc_index,
                                  .makes_ptx =
                                      !has(cicc.arguments, "-lto") && !has(cicc.arguments, "--emit-optix-ir"),
                                  .relocatable = has(cicc.arguments, "--device-c"),
                                  .lto = has(cicc.arguments, "-lto") || has(cicc.arguments, "-olto")};
  std::vector<PlannedTarget> targets;
  for (int index = 0; PlannedStep& step : plan.steps) {
    if (step.phase == Phase::ptxas && std::ranges::count(step.after, cicc_index) > 0) {
      step.arch = archOf(step);
      if (step.product) {
        PlannedTarget& target = targets.emplace_back(unassembled);
        target.arch = archOf(step);
        target.ptxas = index;
      }
    }
    ++index;
  }
  cicc.arch = targets.size() == 1 ? targets.front().arch : unassembled.arch;
  for (const int earlier : cicc.after)
    if (PlannedStep& step = plan.steps[static_cast<std::size_t>(earlier)]; step.phase == Phase::preprocess)
      step.arch = cicc.arch;
  if (targets.empty())
    targets.push_back(unassembled);
  plan.targets.insert(plan.targets.end(), targets.begin(), targets.end());
}

} // namespace

std::vector<std::string> splitStep(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view character = line.substr(at, 1);
    if (quote == 0 && trim(character).empty()) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true))
      words.emplace_back();
    const bool escapes = character == "\\" && at + 1 < line.size() &&
                         (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(at + 1, 1))));
    if (escapes)
      words.back() += line[++at];
    else if (line[at] == quote)
      quote = 0;
    else if (quote == 0 && contains("\"'", character))
      quote = line[at];
    else if (quote == 0 && contains("|&;<>", character))
      throw Error("a step needs a shell for its `{}`", character);
    else
      words.back() += character;
  }
  if (quote != 0)
    throw Error("a step has an unclosed quote");
  return words;
}

void linkSteps(Plan& plan, const fs::path& job_folder) {
  std::map<fs::path, int> writers;
  for (int index = 0; PlannedStep& step : plan.steps) {
    std::vector<fs::path> files = filesNamedBy(step, job_folder);
    // The host compiler also reads, through #include, the stubs and the fatbin's C file.
    if (step.phase == Phase::host_compile)
      for (const auto& written : writers)
        if (written.first.extension() == ".c")
          files.push_back(written.first);
    std::set<int> after;
    for (const fs::path& file : files) {
      const int writer = writers.try_emplace(file, index).first->second;
      (writer == index ? step.outputs : step.inputs).push_back(file);
      if (writer != index)
        after.insert(writer);
    }
    step.after.assign(after.begin(), after.end());
    step.product = productOf(step);
    if (step.phase != Phase::preprocess && step.inputs.empty())
      throw Error("its {} step reads nothing that an earlier step writes", nameOf(step.phase));
    if (!step.product && (step.phase == Phase::preprocess || step.phase == Phase::cicc))
      throw Error("its {} step names no output", nameOf(step.phase));
    ++index;
  }
}

const PlannedStep* Plan::firstStep(Phase phase) const {
  const auto found = std::ranges::find(steps, phase, &PlannedStep::phase);
  return found == steps.end() ? nullptr : &*found;
}

std::string Plan::variable(const std::string& name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second.value_or("");
}

Plan parsePlan(std::string_view dry_run, const fs::path& job_folder, bool device_only) {
  Plan plan;
  try {
    for (std::string_view line : splitLines(dry_run))
      if (consumePrefix(line, "#$ "))
        readLine(line, plan);
    if (device_only)
      dropHostSteps(plan, job_folder);
    linkSteps(plan, job_folder);
    for (int index = 0; std::cmp_less(index, plan.steps.size()); ++index)
      if (plan.step(index).phase == Phase::cicc)
        addTargetsOf(index, plan);
    if (plan.targets.empty() || plan.firstStep(Phase::preprocess) == nullptr)
      throw Error("it compiles no device code");
  } catch (const Error& reason) {
    return {.environment = plan.environment, .not_understood = reason.what()};
  }
  return plan;
}

OptionalText argumentValue(const std::vector<std::string>& arguments, std::string_view name) {
  // From the back: nvcc's own options follow those that the user passed through.
  for (std::size_t index = arguments.size(); index-- > 0;) {
    std::string_view argument = arguments[index];
    if (argument == name && index + 1 < arguments.size())
      return arguments[index + 1];
    if (consumePrefix(argument, name) && consumePrefix(argument, "="))
      return std::string(argument);
  }
  return std::nullopt;
}

} // namespace culens
