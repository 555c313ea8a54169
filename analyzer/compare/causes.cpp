#include "analyzer/compare/causes.h"

#include "analyzer/support/text.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

using Flags = std::set<std::string>;

bool startsWithAny(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// Paths differ between checkouts, and what they lead to shows as a change of source. Targets and versions are
/// reported by themselves, and the rest is what culens adds or what changes no code.
bool isIncidental(std::string_view flag) {
  return contains(flag, "/") || contains(flag, "_name") || contains(flag, "line-info") ||
         contains(flag, "lineinfo") || contains(flag, "time-trace") || contains(flag, "_file") || flag == "-v" ||
         startsWithAny(flag, {"-D__CUDA", "-D__NV", "-I", "-isystem", "-arch", "--gnu_version", "--clang_version",
                              "-W", "--verbose", "-target-cpu", "--gpu-name", "-main-file-name", "-cuid"});
}

/// Those that mean the same to every version of the compilers, whose own flags come and go.
bool isPortable(std::string_view flag) {
  return startsWithAny(flag,
                       {"-D", "-U", "-O", "-ftz", "-prec_", "-fmad", "-fast-math", "-maxr", "-std", "-dlcm"});
}

/// The steps' own commands, as they have what options files and the environment add.
Flags flagsOf(const Unit& unit) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  Flags flags;
  for (const Step& step : unit.facts->steps) {
    const bool on_host = step.phase == Phase::host_compile || step.phase == Phase::cudafe;
    if (!step.arch || on_host || step.phase == Phase::fatbinary || step.phase == Phase::nvlink)
      continue;
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(step.command, saver, words);
    for (std::size_t index = 1; index < words.size(); ++index) {
      std::string flag = words[index];
      const std::string_view next = index + 1 < words.size() ? words[index + 1] : "-";
      if (flag == "-D" || flag == "-U")
        flag += next;
      else if (!next.starts_with('-') && !contains(next, "/") && !contains(next, "."))
        flag.append(" ").append(next);
      if (flag.starts_with('-') && !isIncidental(flag))
        flags.insert(std::move(flag));
    }
  }
  return flags;
}

std::vector<std::string> changedFlags(const Flags& base, const Flags& head, bool same_compiler) {
  std::vector<std::string> changed;
  for (const auto& [sign, from, other] : {std::tuple("- ", &base, &head), std::tuple("+ ", &head, &base)})
    for (const std::string& flag : *from)
      if (!other->contains(flag) && (same_compiler || isPortable(flag)))
        changed.push_back(sign + flag);
  return changed;
}

std::vector<std::string> changedSources(const Unit& base, const Unit& head) {
  std::map<std::string_view, std::string_view> before;
  for (const SourceFile& source : base.facts->sources)
    before[source.file] = source.text;
  std::vector<std::string> changed;
  for (const SourceFile& source : head.facts->sources)
    if (const auto old = before.extract(source.file); !old || old.mapped() != source.text)
      changed.push_back(source.file);
  for (const auto& gone : before)
    changed.emplace_back(gone.first);
  return changed;
}

OptionalText changedVersion(const OptionalText& base, const OptionalText& head) {
  return base && head && base != head ? OptionalText(*base + " → " + *head) : std::nullopt;
}

std::string programOf(const Outcome& outcome) { return outcome.compiler.substr(outcome.compiler.rfind('/') + 1); }

void addAll(std::optional<std::vector<std::string>>& all, const std::optional<std::vector<std::string>>& more) {
  if (!more)
    return;
  std::vector<std::string>& list = all ? *all : all.emplace();
  for (const std::string& item : *more)
    if (const auto at = std::ranges::lower_bound(list, item); at == list.end() || *at != item)
      list.insert(at, item);
}

} // namespace

Cause causeOf(const Unit& base, const Unit& head) {
  const Outcome& before = base.facts->outcome;
  const Outcome& after = head.facts->outcome;
  Cause cause{.toolkit = changedVersion(before.toolkit_version, after.toolkit_version),
              .host_compiler = changedVersion(before.host_compiler_version, after.host_compiler_version)};
  const bool same_program =
      before.compiler.empty() || after.compiler.empty() || programOf(before) == programOf(after);
  if (!same_program)
    cause.toolkit = std::string(trim(programOf(before) + " " + before.toolkit_version.value_or(""))) + " → " +
                    std::string(trim(programOf(after) + " " + after.toolkit_version.value_or("")));
  if (!base.facts->sources.empty() && !head.facts->sources.empty() && before.status == Status::ok)
    cause.sources = changedSources(base, head);
  // Most units are compiled as they were, and taking their commands apart is slow.
  if (!base.facts->steps.empty() &&
      std::ranges::equal(base.facts->steps, head.facts->steps, {}, &Step::command, &Step::command))
    cause.flags.emplace();
  else if (const Flags old = flagsOf(base), now = flagsOf(head); same_program && !old.empty() && !now.empty())
    cause.flags = changedFlags(old, now, !cause.toolkit);
  return cause;
}

void addCause(Cause& all, const Cause& cause) {
  addAll(all.sources, cause.sources);
  addAll(all.flags, cause.flags);
  all.toolkit = all.toolkit ? all.toolkit : cause.toolkit;
  all.host_compiler = all.host_compiler ? all.host_compiler : cause.host_compiler;
}

} // namespace culens
