#include "analyzer/stored/comparing.h"

#include "analyzer/compare/compare.h"
#include "analyzer/findings/assess.h"
#include "analyzer/git/git.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/store/past_runs.h"
#include "analyzer/stored/stored_code.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <future>

namespace culens {
namespace {

constexpr int runs_for_noise = 20;

/// Two report files are compared without a database.
Store* storeIfAny(ProjectDatabase& runs) { return isFile(runs.databaseFile()) ? &runs.store() : nullptr; }

/// Tells whether the sources of a run lack a file: by its commit where git has that, else by its checkout.
class Deletions {
public:
  Deletions(const Run& head, fs::path project_root) : head_(head), project_root_(std::move(project_root)) {}

  bool operator()(const std::string& file) {
    if (!std::exchange(looked_, true))
      look();
    const bool on_disk = !root_ || isFile(*root_ / file);
    if (!tracked_)
      return !on_disk;
    // A file that is generated, or in a submodule, is not in the commit either.
    return !tracked_->contains(file) && (!on_disk || !root_ || isTracked(*root_, file));
  }

private:
  void look() {
    for (const fs::path& root : {fs::path(head_.info.root), project_root_}) {
      if (!root.is_absolute() || !isFolder(root))
        continue;
      if (!root_ &&
          std::ranges::any_of(head_.units, [&](const Unit& unit) { return isFile(root / unit.name.file); }))
        root_ = root;
      if (!tracked_ && head_.info.commit && head_.info.dirty == false)
        tracked_ = filesOf(root, *head_.info.commit);
    }
  }

  const Run& head_;
  fs::path project_root_;
  bool looked_ = false;
  std::optional<fs::path> root_;
  std::optional<std::set<std::string>> tracked_;
};

class CodeWithoutSass : public StoredCode {
public:
  using StoredCode::StoredCode;
  std::vector<Code> sass(const std::vector<const KernelResult*>& results) override {
    return std::vector<Code>(results.size());
  }
};

template <class Source = StoredCode>
Comparison compareWith(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                       std::shared_ptr<const Assessment> head, CompareOptions options) {
  options.is_deleted = Deletions(*head->run, runs.project().root);
  std::optional<std::set<std::string>> base_files;
  options.was_in_base = [&, info = base->run->info](const std::string& file) {
    if (!base_files && info.commit && info.kind != RunKind::inspection)
      base_files = filesOf(runs.project().root, *info.commit).value_or(std::set<std::string>());
    return base_files && base_files->contains(file);
  };
  Source base_code(storeIfAny(runs), *base->run);
  Source head_code(storeIfAny(runs), *head->run);
  return compare(std::move(base), std::move(head), options, base_code, head_code);
}

void requireArch(const Assessment& assessment, const std::string& arch) {
  std::set<std::string> archs;
  for (const KernelResult& result : assessment.kernels)
    archs.insert(result.kernel->arch);
  if (!archs.contains(arch))
    throw Error("run {} has no kernel for {}; it has {}", assessment.run->info.id, arch,
                archs.empty() ? "none at all" : join({archs.begin(), archs.end()}, ", "));
}

} // namespace

std::shared_ptr<const Assessment> withItsOwnLaunches(std::shared_ptr<const Assessment> base,
                                                     const Project& project, const std::string& head_settings) {
  if (!project.settings_text || haveSameLaunches(base->run->settings, head_settings))
    return base;
  Settings settings = project.settings;
  settings.launches = parseSettings(base->run->settings, settings_file_name).launches;
  return std::make_shared<const Assessment>(assess(base->run, settings));
}

Comparison compareRuns(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                       std::shared_ptr<const Assessment> head) {
  auto reading = std::async(std::launch::async, [&, before = base->run, after = head->run] {
    CostHistory history;
    if (!isFile(runs.databaseFile()))
      return history;
    Store own_connection(runs.databaseFile(), Database::Access::read);
    for (const StepTime& time : stepTimesUpTo(own_connection, before->info, after->info, runs_for_noise))
      history[time.unit][{time.phase, time.arch}].push_back(time.ms);
    return history;
  });
  return compareWith(runs, std::move(base), std::move(head), {.history = [&] { return reading.get(); }});
}

Comparison compareArchs(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                        const std::string& base_arch, std::shared_ptr<const Assessment> head,
                        const std::string& head_arch) {
  requireArch(*base, base_arch);
  requireArch(*head, head_arch);
  return compareWith(runs, std::move(base), std::move(head), {base_arch, head_arch});
}

Comparison compareQuickly(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                          const OptionalText& base_arch, std::shared_ptr<const Assessment> head,
                          const OptionalText& head_arch) {
  return compareWith<CodeWithoutSass>(runs, std::move(base), std::move(head), {base_arch, head_arch});
}

CodeDiff diffKernelCode(ProjectDatabase& runs, const Run& base_run, const KernelResult& base, const Run& head_run,
                        const KernelResult& head, CodeForm form) {
  const auto code_of = [&](const Run& run, const KernelResult& result) {
    StoredCode source(storeIfAny(runs), run);
    Code code = form == CodeForm::ptx ? source.ptx(result) : std::move(source.sass({&result}).front());
    if (code.empty())
      throw Error("there is no {} of {} for {} in run {}: {}", form == CodeForm::ptx ? "PTX" : "SASS",
                  result.kernel->family, result.kernel->arch, run.info.id, source.lastFailure());
    return code;
  };
  auto before = std::async(std::launch::async, [&] { return code_of(base_run, base); });
  const Code after = code_of(head_run, head);
  return diffCode(before.get(), after, form);
}

std::function<std::string(const std::string&)> pathsInRepository(const Project& project, const RunInfo& run) {
  const fs::path top = topOfCheckout(project.root).value_or(project.root);
  // A run of a past commit, or of another machine, was made in a copy of the project.
  const fs::path root =
      fs::path(run.root).is_absolute() && isWithin(run.root, top) ? fs::path(run.root) : project.root;
  return [top, root, settings = project.root / settings_file_name](const std::string& file) {
    return nameUnder(top, file == settings_file_name ? settings : (root / file).lexically_normal());
  };
}

Policy policyOf(const Project& project) {
  return parsePolicy(project.settings_text.value_or(""), settings_file_name);
}

Verdict judgeByPolicy(ProjectDatabase& runs, const Comparison& comparison, bool has_baseline) {
  StoredCode code(storeIfAny(runs), *comparison.head->run);
  const Project& project = runs.project();
  const Run& head = *comparison.head->run;
  // A database that is checked from another folder brings its policy along.
  const Policy policy = project.settings_text || project.root == head.info.root
                            ? policyOf(project)
                            : parsePolicy(head.settings, settings_file_name);
  return judge(comparison, policy, code, has_baseline);
}

} // namespace culens
