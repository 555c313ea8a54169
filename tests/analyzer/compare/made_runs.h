#pragma once

// Runs that are written down, not compiled.

#include "analyzer/compare/compare.h"
#include "analyzer/compare/name_parts.h"
#include "analyzer/compare/verdict.h"
#include "analyzer/findings/assess.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

struct Made {
  std::string name;
  Figure registers = 32;
  Figure spills = 0;
  std::int64_t code_bytes = 1024;
  std::string unit = "a.cu";
  std::string arch = "sm_80";
};

inline Run makeRun(const std::vector<Made>& kernels) {
  Run run{{.id = 1, .complete = true}};
  for (const Made& made : kernels) {
    auto unit = std::ranges::find(run.units, UnitName{made.unit}, &Unit::name);
    if (unit == run.units.end())
      unit = run.units.insert(unit, Unit{{made.unit}});
    std::vector<Target>& targets = unit->facts.edit().targets;
    auto target = std::ranges::find(targets, made.arch, &Target::arch);
    if (target == targets.end())
      target = targets.insert(
          target, {made.arch, "", made.registers ? TargetStatus::measured : TargetStatus::not_measured});
    unit->facts.edit().kernels.push_back({.id = made.unit + made.name,
                                          .name = made.name,
                                          .mangled = made.name,
                                          .family = std::string(familyOfName(made.name)),
                                          .file = made.unit,
                                          .line = 1,
                                          .arch = made.arch,
                                          .target = static_cast<int>(target - targets.begin()),
                                          .registers = made.registers,
                                          .spill_stores = made.spills,
                                          .spill_loads = 0,
                                          .stack_bytes = 0,
                                          .shared_bytes = 0,
                                          .barriers = 0,
                                          .code_bytes = made.code_bytes});
  }
  return run;
}

inline std::shared_ptr<const Assessment> assessed(Run run, const Settings& settings = {}) {
  return std::make_shared<const Assessment>(assess(std::make_shared<const Run>(std::move(run)), settings));
}

/// Instructions divided by `;`.
inline Code codeOf(std::string_view text) {
  Code code;
  for (const std::string_view instruction : split(text, ';'))
    code.push_back(
        {.text = std::string(trim(instruction)), .opcode = std::string(split(trim(instruction), ' ').front())});
  return code;
}

inline Comparison compared(Run base, Run head, const CompareOptions& options = {}) {
  CodeSource none;
  return compare(assessed(std::move(base)), assessed(std::move(head)), options, none, none);
}

inline Verdict judged(const Comparison& comparison, const std::string& settings = "") {
  CodeSource none;
  return judge(comparison, parsePolicy(settings, "culens.toml"), none);
}

/// "spills-grew" for one that fails; else with its severity, or "waived", in front.
inline std::vector<std::string> breachesOf(const Comparison& comparison, const std::string& settings = "") {
  std::vector<std::string> names;
  for (const Breach& breach : judged(comparison, settings).breaches)
    names.push_back((breach.fails() ? "" : std::string(breach.waiver ? "waived" : nameOf(breach.severity)) + " ") +
                    breach.check);
  return names;
}

/// "renamed old new", sorted.
inline std::vector<std::string> changesOf(const Comparison& comparison) {
  std::vector<std::string> texts;
  for (const KernelChange& change : comparison.changes) {
    std::string& text = texts.emplace_back(nameOf(change.kind));
    if (change.kind == ChangeKind::renamed)
      text += " " + change.base->kernel->name;
    text += " " + change.latest().kernel->name + (change.pairing && !change.pairing->certain ? "?" : "");
  }
  std::ranges::sort(texts);
  return texts;
}

} // namespace culens
