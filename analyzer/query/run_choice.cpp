#include "analyzer/query/run_choice.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace culens {
namespace {

constexpr std::size_t short_commit_digits = 7;

using Candidates = std::vector<const RunSummary*>;

/// How the way in which a run was made relates to that of the head. The best base comes first.
enum class Likeness : std::uint8_t {
  same,          ///< The same compile commands, and they were its commit's own.
  own_commands,  ///< The same options. Its commands differ, and the changes to the project can explain that.
  borrowed,      ///< The same commands, which `history` took from a later commit.
  fewer_flags,   ///< The head is an experiment with more flags.
  unknown,       ///< A recording, an inspection, or a run of an earlier release.
  other_targets, ///< Made with another --arch.
  otherwise      ///< An experiment, which can hide a regression.
};

bool isInspection(const RunInfo& run) { return run.kind == RunKind::inspection; }
bool isWhole(const RunInfo& run) { return run.complete && !run.shard; }
bool isSameRun(const RunInfo& left, const RunInfo& right) {
  return left.id == right.id && left.started_at == right.started_at;
}
bool isEarlier(const RunInfo& left, const RunInfo& right) {
  return std::tie(left.started_at, left.id) < std::tie(right.started_at, right.id);
}
bool covers(const RunInfo& base, const RunInfo& head) { return !base.part || base.part == head.part; }

std::vector<std::string_view> addedWords(const RunInfo& run) {
  return run.added_flags ? split(*run.added_flags, ' ') : std::vector<std::string_view>();
}

Likeness likenessOf(const RunInfo& base, const RunInfo& head, Revisions& revisions) {
  if (base.configuration && base.configuration == head.configuration)
    return base.borrowed_commands ? Likeness::borrowed : Likeness::same;
  if (!hasFlagsOf(head, base))
    return Likeness::otherwise;
  if (!base.configuration)
    return Likeness::unknown;
  if (base.chosen_archs != head.chosen_archs)
    return Likeness::other_targets;
  if (!hasFlagsOf(base, head))
    return Likeness::fewer_flags;
  if (base.borrowed_commands)
    return Likeness::otherwise;
  return !head.configuration || !base.commit || revisions.buildMayDiffer(*base.commit, head)
             ? Likeness::own_commands
             : Likeness::otherwise;
}

Candidates where(std::span<const RunSummary> runs, const std::function<bool(const RunSummary&)>& holds) {
  Candidates found;
  for (const RunSummary& run : runs)
    if (holds(run))
      found.push_back(&run);
  return found;
}

/// The candidate with the lowest rank, and of equal ones the newest.
template <class Rank>
const RunSummary& best(const Candidates& candidates, const Rank& rank) {
  return **std::ranges::min_element(candidates, {}, [&](const RunSummary* run) { return rank(*run); });
}

bool isCleanRunOf(const RunInfo& run, const OptionalText& commit) {
  return commit && run.commit == commit && run.dirty != true;
}

/// Of the analyses that an earlier release made of one commit, the first is the least likely to be an experiment.
std::int64_t orderWithoutRecord(const RunInfo& run) {
  return run.kind == RunKind::analysis && !run.configuration ? run.id : 0;
}

/// The one that stands for a commit, of clean runs of that commit.
const RunSummary& standIn(const Candidates& candidates, const RunInfo& head, Revisions& revisions) {
  // Against its own commit, a run can differ only in how it was made. Its twin would show nothing, so the way in
  // which the commit was first analyzed counts.
  if (isCleanRunOf(head, candidates.front()->info.commit))
    return best(candidates, [&](const RunSummary& run) {
      const RunInfo& info = run.info;
      return std::tuple(!isWhole(info), isInspection(info) != isInspection(head), !covers(info, head),
                        run.counts.failed_units, info.chosen_archs != head.chosen_archs, !hasFlagsOf(head, info),
                        addedWords(info).size(), info.part.has_value(), isSameRun(info, head), info.figures_only,
                        info.id);
    });
  return best(candidates, [&](const RunSummary& run) {
    const RunInfo& info = run.info;
    const Likeness likeness = likenessOf(info, head, revisions);
    // A base that lacks units would take their kernels for new ones, so the widest counts.
    return std::tuple(!isWhole(info), isInspection(info) != isInspection(head), !covers(info, head),
                      likeness >= Likeness::other_targets, run.counts.failed_units, info.part.has_value(),
                      head.kind == RunKind::recording && info.kind != head.kind, likeness, -run.counts.units,
                      info.figures_only, orderWithoutRecord(info));
  });
}

/// With nothing to compare it with, a commit's run is its plainest and widest, for the targets of the latest run.
const RunSummary& standInAlone(const Candidates& candidates, const RunInfo& latest) {
  return best(candidates, [&](const RunSummary& run) {
    const RunInfo& info = run.info;
    return std::tuple(!isWhole(info), isInspection(info), info.part.has_value(), run.counts.failed_units,
                      addedWords(info).size(), info.chosen_archs != latest.chosen_archs, info.borrowed_commands,
                      -run.counts.units, info.figures_only, orderWithoutRecord(info));
  });
}

std::string madeText(const RunInfo& run) {
  return optionsText(run).empty() ? "with the project's own commands" : "with " + optionsText(run);
}

std::string partText(const std::string& part) {
  constexpr std::ptrdiff_t most_named = 3;
  const std::ptrdiff_t paths = std::ranges::count(part, ',') + 1;
  return paths <= most_named ? part : fmt::format("{} and {} more", part.substr(0, part.find(',')), paths - 1);
}

/// Adds to `reason` what the reader should know about how the base was made.
RunChoice explained(const RunSummary& run, std::string reason, const RunInfo& head, Revisions& revisions) {
  const RunInfo& base = run.info;
  const Likeness likeness = likenessOf(base, head, revisions);
  if (isSameRun(base, head))
    reason += ", and no other run can take its place";
  else if (likeness == Likeness::same)
    reason += ", made with the same compile commands";
  else if (likeness == Likeness::own_commands)
    reason += ", made with the compile commands of that time";
  else if (likeness == Likeness::borrowed)
    reason += ", made with today's compile commands, so a change of flags since then does not show";
  else if (likeness != Likeness::unknown)
    reason += optionsText(base) == optionsText(head) ? ", though it was made with other compile commands"
                                                     : ", made " + madeText(base);
  if (!covers(base, head) && !isInspection(base))
    reason += fmt::format("; it holds only {}", partText(*base.part));
  if (run.counts.failed_units > 0)
    reason += fmt::format("; {} did not compile in it", counted(run.counts.failed_units, "unit"));
  // Where the flags of a run are not recorded, only the compiler's own commands can show an experiment.
  const bool may_be_experiment =
      likeness == Likeness::unknown && base.commit && !revisions.buildMayDiffer(*base.commit, head);
  return {base.id, std::move(reason), likeness == Likeness::otherwise || may_be_experiment};
}

RunChoice chooseForRevision(std::span<const RunSummary> runs, const std::string& name, const RunInfo* head,
                            Revisions& revisions) {
  OptionalText commit = revisions.commitNamed(name);
  // The runs of a merged database may be of commits that this checkout lacks.
  for (const RunSummary& run : runs)
    if (!commit && name.size() >= short_commit_digits && run.info.commit.value_or("").starts_with(name))
      commit = run.info.commit;
  if (!commit)
    throw Error("no run has the id, label or git revision '{}', and there is no such file; `culens runs` lists "
                "them",
                name);
  const std::string short_id = commit->substr(0, short_commit_digits);
  const std::string revision =
      commit->starts_with(name) ? "commit " + short_id : fmt::format("{} (commit {})", name, short_id);
  // A binary that lay in the checkout may have been built from anything.
  const Candidates clean = where(runs, [&](const RunSummary& run) {
    return isCleanRunOf(run.info, commit) && (!isInspection(run.info) || head == nullptr || isInspection(*head));
  });
  if (clean.empty()) {
    const Candidates other = where(runs, [&](const RunSummary& run) { return run.info.commit == commit; });
    const std::string remedy = historyCommand(name, head != nullptr ? *head : runs.front().info);
    if (other.empty())
      throw Error("no run is of {}; check it out and run `culens analyze`, or run `{}`", revision, remedy);
    const RunInfo& nearest = best(other, [](const RunSummary& run) { return isInspection(run.info); }).info;
    throw Error("{} was only {}; name that run by its id, {}, or run `{}`", name,
                isInspection(nearest) ? "inspected as a binary" : "analyzed with uncommitted changes", nearest.id,
                remedy);
  }
  const std::string reason = clean.size() == 1
                                 ? "it is the only run of " + revision
                                 : fmt::format("it fits best of the {} runs of {}", clean.size(), revision);
  const RunInfo& alone = standInAlone(clean, runs.front().info).info;
  RunChoice choice =
      head != nullptr ? explained(standIn(clean, *head, revisions), reason, *head, revisions)
                      : RunChoice{alone.id, alone.configuration ? reason + ", made " + madeText(alone) : reason};
  choice.had_rivals = clean.size() > 1;
  return choice;
}

std::optional<RunChoice> baseByCommits(const Candidates& usable, const RunInfo& head, Revisions& revisions) {
  std::map<std::string_view, Candidates> by_commit;
  for (const RunSummary* run : usable)
    if (run->info.commit && run->info.dirty != true)
      by_commit[*run->info.commit].push_back(run);
  if (const auto own = by_commit.find(*head.commit); own != by_commit.end() && head.dirty == true)
    return explained(standIn(own->second, head, revisions),
                     "it is of the commit that the uncommitted changes start from", head, revisions);
  const std::vector<std::string> ancestors =
      by_commit.empty() ? std::vector<std::string>() : revisions.ancestorsOf(*head.commit);
  for (const std::string& commit : ancestors)
    if (const auto found = by_commit.find(commit); found != by_commit.end())
      return explained(standIn(found->second, head, revisions),
                       commit == ancestors.front() && head.dirty != true
                           ? "it is of the parent commit"
                           : "it is of the nearest earlier commit that has a suitable run",
                       head, revisions);
  return std::nullopt;
}

/// The earlier run of the same clean commit, if the head tried other flags on it.
const RunSummary* baseOfExperiment(std::span<const RunSummary> runs, const RunInfo& head, Revisions& revisions) {
  const Candidates earlier = where(runs, [&](const RunSummary& run) {
    const RunInfo& info = run.info;
    return isCleanRunOf(info, head.commit) && isEarlier(info, head) && isWhole(info) && covers(info, head) &&
           run.counts.failed_units == 0 && info.configuration && info.chosen_archs == head.chosen_archs &&
           hasFlagsOf(head, info);
  });
  if (head.dirty != false || !head.configuration || earlier.empty())
    return nullptr;
  const RunSummary& first = standIn(earlier, head, revisions);
  return first.info.configuration != head.configuration ? &first : nullptr;
}

} // namespace

RunChoice chooseRun(std::span<const RunSummary> runs, const std::string& name, const RunInfo* head,
                    Revisions& revisions) {
  if (name == "latest")
    return {runs.front().info.id, "it is the latest run"};
  if (const Candidates found =
          where(runs, [&](const RunSummary& run) { return run.info.id == parseInteger(name); });
      !found.empty())
    return {found.front()->info.id, "it was named by its id"};
  if (const Candidates found = where(runs, [&](const RunSummary& run) { return run.info.label == name; });
      !found.empty()) {
    // The run that is checked may have been given the baseline's label too.
    const RunSummary& chosen = best(found, [&](const RunSummary& run) {
      return std::pair(!run.info.complete, head != nullptr && isSameRun(run.info, *head));
    });
    return {chosen.info.id,
            fmt::format(fmt::runtime(found.size() == 1 ? "it has the label {}"
                                                       : "it is the newest usable run labelled {}"),
                        name)};
  }
  if (name != default_base_name)
    return chooseForRevision(runs, name, head, revisions);
  const RunInfo& after = head != nullptr ? *head : runs.front().info;
  if (std::optional<RunChoice> base = chooseBase(runs, after, revisions))
    return std::move(*base);
  const std::vector<std::string> ancestors =
      after.commit ? revisions.ancestorsOf(*after.commit) : std::vector<std::string>();
  const OptionalText earlier = after.dirty == true ? after.commit
                               : ancestors.empty() ? OptionalText()
                                                   : ancestors.front();
  throw Error("no complete run comes before run {}; name a base, or {}", after.id,
              earlier ? fmt::format("run `{}`", historyCommand(earlier->substr(0, short_commit_digits), after))
                      : "analyze again after a change");
}

std::optional<RunChoice> chooseBase(std::span<const RunSummary> runs, const RunInfo& head, Revisions& revisions) {
  if (const RunSummary* plain = baseOfExperiment(runs, head, revisions))
    return RunChoice{plain->info.id, "it is of the same commit, before the compile commands were changed"};
  const auto stored = std::ranges::find_if(runs, [&](const RunSummary& run) { return isSameRun(run.info, head); });
  const RunSummary own = stored != runs.end() ? *stored : RunSummary{head};
  const auto is_uncommitted_twin = [&](const RunSummary& run) {
    return run.info.dirty == true && head.dirty == false && run.counts.contents == own.counts.contents;
  };
  for (const bool strictly : {true, false}) {
    Candidates usable = where(runs, [&](const RunSummary& run) {
      const RunInfo& info = run.info;
      return isWhole(info) && !isSameRun(info, head) && isInspection(info) == isInspection(head) &&
             (!strictly || (covers(info, head) && run.counts.failed_units <= own.counts.failed_units &&
                            !is_uncommitted_twin(run) && hasFlagsOf(head, info) &&
                            (!info.configuration || info.chosen_archs == head.chosen_archs)));
    });
    if (auto base = head.commit ? baseByCommits(usable, head, revisions) : std::nullopt)
      return base;
    std::erase_if(usable, [&](const RunSummary* run) { return !isEarlier(run->info, head); });
    if (usable.empty())
      continue;
    const RunSummary& latest = best(usable, [&](const RunSummary& run) {
      return std::tuple(!covers(run.info, head), run.counts.failed_units > own.counts.failed_units,
                        run.info.branch != head.branch);
    });
    return explained(latest,
                     strictly ? "it is the latest suitable run before this one"
                              : "it is the nearest that there is among the earlier runs",
                     head, revisions);
  }
  return std::nullopt;
}

Figure reusableRun(std::span<const RunSummary> runs, const std::string& commit, const RunInfo& planned,
                   Revisions& revisions) {
  const Candidates clean = where(runs, [&](const RunSummary& run) { return isCleanRunOf(run.info, commit); });
  if (clean.empty())
    return std::nullopt;
  const RunSummary& run = standIn(clean, planned, revisions);
  return isWhole(run.info) && run.counts.failed_units == 0 && covers(run.info, planned) &&
                 (!run.info.figures_only || planned.figures_only) &&
                 likenessOf(run.info, planned, revisions) <= Likeness::borrowed
             ? Figure(run.info.id)
             : std::nullopt;
}

std::vector<std::int64_t> runsForTrend(std::span<const RunSummary> runs, const RunInfo& like) {
  const Candidates alike = where(runs, [&](const RunSummary& run) {
    return isWhole(run.info) && isInspection(run.info) == isInspection(like);
  });
  std::vector<std::int64_t> ids;
  if (alike.empty())
    return ids;
  // Some projects are only ever analyzed in part. Their widest part then stands for the whole.
  const OptionalText& part =
      isInspection(like) ? like.part : best(alike, [](const RunSummary& run) {
                                         return std::pair(run.info.part.has_value(), -run.counts.units);
                                       }).info.part;
  for (const RunSummary* run : alike)
    if (run->info.part == part)
      ids.push_back(run->info.id);
  return ids;
}

bool hasFlagsOf(const RunInfo& run, const RunInfo& other) {
  const std::vector<std::string_view> own = addedWords(run);
  return std::ranges::all_of(addedWords(other),
                             [&](std::string_view word) { return std::ranges::count(own, word) > 0; });
}

std::string historyCommand(const std::string& revision, const RunInfo& like, const std::string& options) {
  std::string command = quoteCommand({"culens", "history", revision, "-n", "1"});
  for (const std::string& words : {options, like.arguments.value_or("")})
    command += words.empty() ? "" : " " + words;
  return command;
}

std::string optionsText(const RunInfo& run) {
  std::vector<std::string> parts;
  if (run.chosen_archs)
    parts.push_back("--arch " + *run.chosen_archs);
  if (run.added_flags)
    parts.push_back("-- " + *run.added_flags);
  return join(parts, " ");
}

} // namespace culens
