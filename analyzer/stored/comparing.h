#pragma once

// Comparisons with the code, the history and the policy of a project. Several threads may call these at once.

#include "analyzer/compare/verdict.h"
#include "analyzer/stored/project_database.h"

namespace culens {

inline constexpr const char* baseline_file_name = "culens-baseline.json";

/// Today's `[[launch]]` tables apply to every stored run. But tables that were edited between two runs are a part
/// of the change, and then the base keeps those that it was made with.
[[nodiscard]] std::shared_ptr<const Assessment> withItsOwnLaunches(std::shared_ptr<const Assessment> base,
                                                                   const Project& project,
                                                                   const std::string& head_settings);

/// Compile costs are compared where the assessments have samples: see `RunLoading`.
[[nodiscard]] Comparison compareRuns(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                                     std::shared_ptr<const Assessment> head);

/// One architecture of the base against another of the head, which may be the same run. Throws, naming the
/// choices, if a side does not have its architecture.
[[nodiscard]] Comparison compareArchs(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                                      const std::string& base_arch, std::shared_ptr<const Assessment> head,
                                      const std::string& head_arch);

/// Either of those, without what takes seconds: nvdisasm, and the history of compile times. Code whose bytes
/// differ is classed as `changed`. The architectures are both given, or neither.
[[nodiscard]] Comparison compareQuickly(ProjectDatabase& runs, std::shared_ptr<const Assessment> base,
                                        const OptionalText& base_arch, std::shared_ptr<const Assessment> head,
                                        const OptionalText& head_arch);

/// Of any two results. Throws, with the reason, if a side's code is not at hand.
[[nodiscard]] CodeDiff diffKernelCode(ProjectDatabase& runs, const Run& base_run, const KernelResult& base,
                                      const Run& head_run, const KernelResult& head, CodeForm form);

/// Gives the path of a run's file from the root of the project's repository. A file outside it keeps its name.
[[nodiscard]] std::function<std::string(const std::string&)> pathsInRepository(const Project& project,
                                                                               const RunInfo& run);

/// That of today's culens.toml.
[[nodiscard]] Policy policyOf(const Project& project);

[[nodiscard]] Verdict judgeByPolicy(ProjectDatabase& runs, const Comparison& comparison, bool has_baseline = true);

} // namespace culens
