#include "analyzer/toolchain/nvcc_whole.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace culens {
namespace {

std::optional<Phase> phaseNamed(std::string_view name) {
  if (contains(name, "(preprocessing"))
    return Phase::preprocess;
  if (contains(name, "(compiling"))
    return Phase::host_compile;
  return name == "cudafe++" ? Phase::cudafe : enumNamed<Phase>(name);
}

/// The list is divided by blanks, which the names may hold too; each name starts with the folder.
std::vector<fs::path> filesIn(llvm::StringRef list, const fs::path& job_folder) {
  const std::string prefix = job_folder.string() + "/";
  llvm::SmallVector<llvm::StringRef> names;
  list.split(names, prefix);
  std::vector<fs::path> files;
  for (std::size_t index = 1; index < names.size(); ++index)
    files.push_back(job_folder / names[index].trim().str());
  return files;
}

} // namespace

std::vector<TimedStep> parseStepTimes(std::string_view table, const fs::path& job_folder) {
  std::vector<TimedStep> steps;
  for (const std::string_view line : splitLines(table)) {
    // source , phase , inputs , output , arch , tool , time , unit
    llvm::SmallVector<llvm::StringRef> cells;
    llvm::StringRef(line).split(cells, " , ");
    double wall_ms = 0;
    const auto phase = cells.size() == 8 ? phaseNamed(cells[1].trim()) : std::nullopt;
    if (phase == Phase::nvlink)
      break;
    if (!phase || cells[6].trim().getAsDouble(wall_ms))
      continue;
    const bool per_target = phase == Phase::cicc || phase == Phase::ptxas;
    steps.push_back({*phase, per_target ? OptionalText(cells[4].trim().str()) : std::nullopt,
                     cells[1].trim().str(), filesIn(cells[2], job_folder), cells[3].trim().str(), wall_ms});
  }
  return steps;
}

void gatherOutput(const fs::path& table_file, const fs::path& job_folder) {
  const std::string table = isFile(table_file) ? readFile(table_file) : "";
  for (const TimedStep& step : parseStepTimes(table, job_folder)) {
    if (isWithin(step.output, job_folder) || !isFile(step.output))
      continue;
    const fs::path copy = job_folder / (step.phase == Phase::cicc ? "culens-output.ptx" : "culens-output");
    // Of an object file only the size counts.
    if (step.phase == Phase::host_compile) {
      writeFile(copy, "");
      fs::resize_file(copy, fs::file_size(step.output));
    } else {
      writeFile(copy, readFile(step.output));
    }
    writeFile(table_file, replaceAll(table, " , " + step.output.string() + " , ", " , " + copy.string() + " , "));
    return;
  }
}

void addTimedSteps(Plan& plan, const std::vector<TimedStep>& steps, bool relocatable) {
  std::map<fs::path, int> writers;
  for (const TimedStep& timed : steps) {
    const int index = static_cast<int>(plan.steps.size());
    PlannedStep step{timed.phase, timed.arch, {timed.description}, timed.inputs, {timed.output}, timed.output};
    for (const fs::path& input : timed.inputs)
      if (const auto writer = writers.find(input); writer != writers.end())
        step.after.push_back(writer->second);
    writers[timed.output] = index;
    const std::string arch = timed.arch.value_or("");
    if (timed.phase == Phase::cicc) {
      plan.targets.push_back({arch, arch, index, std::nullopt, timed.output.extension() == ".ptx", relocatable});
    } else if (timed.phase == Phase::ptxas && isFile(timed.output) && !step.after.empty()) {
      auto target = std::ranges::find(plan.targets, step.after.front(), &PlannedTarget::ptx_step);
      if (target != plan.targets.end() && target->ptxas)
        target = plan.targets.insert(plan.targets.end(), PlannedTarget(*target));
      if (target != plan.targets.end()) {
        target->arch = arch;
        target->ptxas = index;
      }
    }
    plan.steps.push_back(std::move(step));
  }
}

} // namespace culens
