#include "analyzer/live/live_result.h"

#include "analyzer/findings/assess.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/live/line_mover.h"
#include "analyzer/model/arch.h"
#include "analyzer/slicing/successors.h"
#include "analyzer/stored/code_view.h"
#include "analyzer/support/error.h"
#include "analyzer/support/line_map.h"

#include <algorithm>

namespace culens {
namespace {

/// What only Clang tells, from its last reading.
void carrySourceFacts(const UnitFacts& earlier, UnitFacts& facts) {
  facts.launches = earlier.launches;
  facts.opt_ins = earlier.opt_ins;
  facts.parameters = earlier.parameters;
  std::map<std::string_view, const Kernel*> by_id;
  for (const Kernel& kernel : earlier.kernels)
    by_id[kernel.id] = &kernel;
  for (Kernel& kernel : facts.kernels)
    if (const Kernel* known = by_id[kernel.id]; known != nullptr && known->file == kernel.file) {
      kernel.end_line = known->end_line;
      kernel.use_file = known->use_file;
      kernel.use_line = known->use_line;
      kernel.signature = known->signature;
      kernel.alias = known->alias;
      kernel.template_arguments = known->template_arguments;
    }
}

/// One target of the result, and where it comes from.
struct Part {
  const UnitFacts* facts = nullptr;
  int target = 0;
  std::shared_ptr<const LivePiece> piece;
  bool carried = false;

  [[nodiscard]] const Target& described() const { return facts->targets.at(static_cast<std::size_t>(target)); }
};

template <class T>
void copyOfTarget(const std::vector<T>& from, int target, std::vector<T>& to, int new_target) {
  for (const T& record : from)
    if (record.target == target)
      to.emplace_back(record).target = new_target;
}

void addParts(const std::vector<Part>& parts, bool carried, UnitFacts& facts) {
  for (int index = 0; const Part& part : parts) {
    if (part.carried == carried) {
      copyOfTarget(part.facts->kernels, part.target, facts.kernels, index);
      copyOfTarget(part.facts->functions, part.target, facts.functions, index);
      copyOfTarget(part.facts->evidence, part.target, facts.evidence, index);
    }
    ++index;
  }
}

std::vector<Part> partsOf(const LiveProgress& progress, const LiveResult* previous, const UnitFacts& earlier) {
  std::vector<Part> parts;
  std::set<std::string> failed;
  for (const auto& piece : progress.pieces)
    for (int index = 0; const Target& target : piece->facts().targets) {
      if (target.status == TargetStatus::failed)
        failed.insert(target.arch);
      else
        parts.push_back({&piece->facts(), index, piece});
      ++index;
    }
  // A command that nvcc refuses has no targets at all.
  const bool refused = parts.empty() && failed.empty();
  for (std::size_t index = 0; index < earlier.targets.size(); ++index)
    if (const std::string& arch = earlier.targets[index].arch;
        refused || failed.contains(arch) || progress.pending.contains(archNumber(arch)))
      parts.push_back({&earlier, static_cast<int>(index), previous->pieces.at(index), true});
  std::ranges::stable_sort(parts, archBefore, [](const Part& part) { return part.described().arch; });
  return parts;
}

std::vector<LiveMessages> messagesOf(const LiveProgress& progress, const LiveResult* previous) {
  std::vector<LiveMessages> messages;
  messages.reserve(progress.pieces.size());
  for (const auto& piece : progress.pieces)
    messages.push_back({piece->facts().diagnostics, piece->sources});
  for (LiveMessages earlier : previous != nullptr ? previous->messages : std::vector<LiveMessages>()) {
    std::erase_if(earlier.diagnostics, [&](const Diagnostic& message) {
      return !progress.pending.contains(archNumber(message.arch.value_or("")));
    });
    earlier.stale = true;
    if (!earlier.diagnostics.empty())
      messages.push_back(std::move(earlier));
  }
  return messages;
}

/// Notes the instantiations on one architecture that have taken the place of others.
void noteReplaced(const std::vector<Kernel>& before, const std::vector<Kernel>& now, const std::string& arch,
                  LiveResult& result) {
  const auto names_of = [&](const std::vector<Kernel>& kernels) {
    std::vector<ReadableName> names;
    for (const Kernel& kernel : kernels)
      if (kernel.arch == arch)
        names.push_back({kernel.name, kernel.family});
    return names;
  };
  const auto named = [&](const std::vector<Kernel>& kernels, const std::string& name) -> const Kernel& {
    return *std::ranges::find_if(kernels,
                                 [&](const Kernel& kernel) { return kernel.arch == arch && kernel.name == name; });
  };
  for (const Successor& successor : findSuccessors(names_of(before), names_of(now)))
    if (successor.replaces)
      result.replaced[{arch, named(now, successor.name.full).id}] = named(before, successor.predecessor);
}

template <class T, class Key>
void addMissing(std::vector<T>& records, const std::vector<T>& more, Key T::* key) {
  std::set<Key> known;
  for (const T& record : records)
    known.insert(record.*key);
  std::ranges::copy_if(more, std::back_inserter(records),
                       [&](const T& record) { return !known.contains(record.*key); });
}

} // namespace

bool holdsSource(const fs::path& file, std::string_view text) {
  try {
    return sameSource(readFile(file), text);
  } catch (const Error&) {
    return false;
  }
}

bool LiveResult::isOf(const Overlay::Texts& buffers) const {
  return std::ranges::all_of(sources, [&](const auto& source) {
    const fs::path file = setting->root / source.first;
    const auto buffer = buffers.find(file);
    return buffer != buffers.end() ? sameSource(*buffer->second, *source.second)
                                   : holdsSource(file, *source.second);
  });
}

std::shared_ptr<const Overlay> LiveResult::sourcesAsOverlay() const {
  Overlay::Texts texts;
  for (const auto& [file, text] : sources)
    texts[setting->root / file] = text;
  return std::make_shared<Overlay>(std::move(texts));
}

std::optional<Occupancy> LiveResult::occupancyAt(const KernelResult& kernel, const Launch& launch) const {
  OptIns opt_ins;
  for (const Unit& any : assessment.run->units)
    for (const SharedOptIn& opt_in : any.facts->opt_ins)
      if (opt_in.kernel_name.value_or(kernel.kernel->name) == kernel.kernel->name)
        opt_ins.push_back(&opt_in);
  return chooseOccupancy({.unit = kernel.unit, .kernel = kernel.kernel, .launches = {&launch}}, opt_ins,
                         setting->settings);
}

std::shared_ptr<const LiveResult> assessLive(LiveResult result, const RunInfo& info, Unit unit) {
  auto run = std::make_shared<Run>(Run{.info = info});
  run->units.push_back(std::move(unit));
  std::ranges::copy(result.setting->neighbours, std::back_inserter(run->units));
  result.assessment = assess(std::move(run), result.setting->settings);
  result.freshness.resize(result.assessment.kernels.size(), Freshness::recorded);
  return std::make_shared<const LiveResult>(std::move(result));
}

std::shared_ptr<const LiveResult> combine(const LiveProgress& progress, const LiveResult* previous,
                                          bool same_text) {
  const LivePiece& first = *progress.pieces.front();
  LiveResult result{.setting = progress.setting, .messages = messagesOf(progress, previous)};
  Unit unit{.name = first.run.units.front().name, .facts = UnitFacts{.outcome = first.facts().outcome}};
  UnitFacts& facts = unit.facts.edit();
  for (const auto& piece : progress.pieces) {
    result.sources.insert(piece->sources.begin(), piece->sources.end());
    addMissing(facts.sources, piece->facts().sources, &SourceFile::file);
    addMissing(facts.suppressions, piece->facts().suppressions, &Suppression::file);
    if (piece->facts().outcome.status != Status::ok)
      facts.outcome.status = piece->facts().outcome.status;
  }

  const UnitFacts earlier = previous != nullptr ? movedFacts(*previous, result.sources) : UnitFacts();
  const std::vector<Part> parts = partsOf(progress, previous, earlier);
  for (const Part& part : parts) {
    facts.targets.push_back(part.described());
    result.pieces.push_back(part.piece);
  }
  addParts(parts, false, facts);
  result.freshness.assign(facts.kernels.size(), Freshness::current);
  if (progress.add_source_facts && !std::ranges::all_of(parts, &Part::carried))
    progress.add_source_facts(facts);
  else
    carrySourceFacts(earlier, facts);

  if (previous != nullptr && same_text)
    result.replaced = previous->replaced;
  for (const Target& target : facts.targets)
    noteReplaced(earlier.kernels, facts.kernels, target.arch, result);

  addParts(parts, true, facts);
  for (const Part& part : parts)
    for (std::size_t index = 0; part.carried && index < earlier.kernels.size(); ++index)
      if (earlier.kernels[index].target == part.target)
        result.freshness.push_back(same_text && progress.pending.contains(archNumber(part.described().arch))
                                       ? previous->freshness[index]
                                       : Freshness::stale);
  // A compile that stops at a missing header has not seen the other headers.
  if (std::ranges::any_of(parts, &Part::carried)) {
    result.sources.insert(previous->sources.begin(), previous->sources.end());
    std::ranges::copy_if(earlier.suppressions, std::back_inserter(facts.suppressions),
                         [&](const Suppression& comment) { return !first.sources.contains(comment.file); });
  }
  // Which GPUs the build runs on cannot be told from some of its targets.
  if (!progress.pending.empty() || facts.outcome.status != Status::ok) {
    auto partial = std::make_shared<LiveSetting>(*result.setting);
    partial->settings.gpus.clear();
    result.setting = std::move(partial);
  }
  return assessLive(std::move(result), first.run.info, std::move(unit));
}

Listing listLive(const LivePiece& piece, const std::string& kernel, const std::string& arch) {
  for (const Kernel& candidate : piece.facts().kernels)
    if (candidate.id == kernel && candidate.arch == arch)
      return listKernel(*piece.store, piece.run, {.unit = &piece.run.units.front(), .kernel = &candidate});
  throw Error("the kernel was not compiled for {}", arch);
}

} // namespace culens
