#include "analyzer/compile/unit_files.h"

#include <algorithm>

namespace culens {

const std::string& FileNamer::operator()(const std::string& spelled) {
  const auto [entry, is_new] = names_.try_emplace(spelled);
  if (is_new)
    entry->second = nameUnder(root_, resolvePath(spelled, directory_));
  return entry->second;
}

void FileNamer::rename(PtxModule& module) {
  for (auto& [number, file] : module.files)
    file = (*this)(file);
}

void FileNamer::rename(std::vector<Instruction>& instructions) {
  for (Instruction& instruction : instructions)
    for (SourceLine& link : instruction.origin)
      link.file = (*this)(link.file);
}

ToolkitFolders::ToolkitFolders(const Plan& plan) {
  if (const std::string top = plan.variable("TOP"); !top.empty())
    folders_ = {resolvePath("include", top), resolvePath("targets", top)};
}

bool ToolkitFolders::hold(const fs::path& resolved) const {
  return std::ranges::any_of(folders_, [&](const fs::path& folder) { return isWithin(resolved, folder); });
}

UnitFiles::UnitFiles(const Compilation& compilation)
    : name(compilation.context.root, compilation.invocation.directory) {
  std::map<std::string, bool> included{{compilation.invocation.source, false}};
  for (int index = 0; const PlannedStep& step : compilation.plan.steps)
    if (compilation.result(index++).status == Status::ok && step.phase == Phase::preprocess &&
        isFile(step.product.value_or(""))) {
      const std::map<std::string, bool> marked = includedFiles(readFile(step.product.value_or("")));
      lacks_line_markers = lacks_line_markers || marked.empty();
      for (const auto& [file, is_system] : marked)
        included[file] |= is_system;
    }

  // NVRTC does not say what it reads, but its line information names the files that made code.
  for (const PlannedTarget& target : compilation.plan.targets)
    if (compilation.traits().hides_includes && isFile(target.ptx.value_or(""))) {
      const std::string ptx = readFile(target.ptx.value_or(""));
      const PtxModule module = parsePtxModule(ptx);
      for (const auto& [number, file] : module.files)
        included.emplace(file, false);
    }
  addRead(compilation, included);
}

void UnitFiles::addRead(const Compilation& compilation, const std::map<std::string, bool>& included) {
  const ToolkitFolders toolkit(compilation.plan);
  const std::set<std::string> known = names_;
  for (const auto& [file, is_system] : included) {
    if (known.contains(name(file)))
      continue;
    names_.insert(name(file));
    const bool is_users = !is_system && !toolkit.hold(compilation.context.root / name(file));
    all[compilation.invocation.directory / file] = is_users;
    if (is_users)
      users.insert(name(file));
  }
}

} // namespace culens
