#include "analyzer/analysis/device_link.h"

#include "analyzer/analysis/link_groups.h"
#include "analyzer/compile/compilation.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/extract/linked_figures.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/names.h"
#include "analyzer/store/run_edits.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

struct LinkAttempt {
  std::string arch;
  std::vector<LinkedPart> parts; ///< The members, then the providers.
  std::size_t members = 0;
  const ConfiguredLink* configured = nullptr;
  OptionalText problem;
  bool refused = false; ///< The problem is the program's own, so that the real build's link fails too.
  std::string command;
  StepResult result;
  std::string cubin;
};

std::string partFileName(std::size_t index, const LinkedPart& part) {
  return fmt::format("{}.{}", index, part.target().linkage == Linkage::lto ? "fatbin" : "cubin");
}

const Digest& codeOf(const LinkedPart& part) {
  return (part.target().linkage == Linkage::lto ? part.unit->facts->outcome.fatbin : part.target().cubin).value();
}

/// Takes the first error, with the units' names for those of their files.
void explainFailure(LinkAttempt& attempt) {
  const std::vector<Diagnostic> messages = parseDiagnostics(attempt.result.log);
  const auto undefined = [](const Diagnostic& message) {
    return between(message.message, "Undefined reference to '", "'");
  };
  auto error = std::ranges::find_if(messages, [&](const Diagnostic& message) {
    return message.severity == Severity::error && undefined(message).empty();
  });
  // nvlink says `fatal` where it cannot do its work. A missing symbol may be in a library that culens was not
  // given.
  attempt.refused = error != messages.end() && attempt.result.status == Status::failed &&
                    std::ranges::any_of(splitLines(attempt.result.log), [](std::string_view line) {
                      return (line.starts_with("nvlink error") || line.starts_with("ptxas error")) &&
                             !contains(line, "Undefined reference");
                    });
  if (!attempt.refused)
    error = std::ranges::find(messages, Severity::error, &Diagnostic::severity);
  if (error == messages.end()) {
    attempt.problem = "nvlink " + attempt.result.ending;
  } else if (const std::string_view symbol = undefined(*error); !symbol.empty()) {
    attempt.problem =
        fmt::format("no analyzed unit defines {}; analyze the one that does too, or name its library in "
                    "a [[link]] of culens.toml",
                    readableName(symbol).full);
  } else {
    std::string reason = error->message;
    for (std::size_t index = 0; const LinkedPart& part : attempt.parts)
      reason = replaceAll(reason, "'" + partFileName(index++, part) + "'", part.unit->name.display());
    for (const std::string_view quoted : split(error->message, '\''))
      if (quoted.starts_with("_Z"))
        reason = replaceAll(reason, fmt::format("'{}'", quoted), fmt::format("'{}'", readableName(quoted).full));
    attempt.problem = reason;
  }
}

class Linker {
public:
  Linker(Store& store, CompileContext& context, LinkAttempt& attempt)
      : store_(store), context_(context), attempt_(attempt) {}

  void run(UnitRecord& record) {
    const std::vector<std::string> words = commandWords();
    attempt_.command = quoteCommand(words);
    const Digest key = keyOf(words);
    if (context_.options.use_cache && !isScript(words.front()) && restore(key))
      return;
    const TemporaryFolder folder;
    std::string list;
    for (std::size_t index = 0; const LinkedPart& part : attempt_.parts) {
      const std::string name = partFileName(index++, part);
      writeFile(folder.path() / name, store_.loadBlob(codeOf(part)));
      list += name + "\n";
    }
    writeFile(folder.path() / "inputs.rsp", list);
    const double start_ms = context_.elapsedMs();
    const ProcessResult nvlink =
        context_.runner({words, folder.path(), jobEnvironment(folder.path())}, context_.limits());
    requireRoom(folder.path(), nvlink);
    attempt_.result = stepResultOf(nvlink, 0, start_ms);
    if (attempt_.result.status != Status::ok) {
      explainFailure(attempt_);
      return;
    }
    attempt_.cubin = readFile(folder.path() / output_name);
    attempt_.result.output_bytes = attempt_.cubin.size();
    record.blobs = {packBlob(attempt_.result.log), packBlob(attempt_.cubin)};
    record.steps = {
        {key, record.blobs[0].digest, attempt_.result.output_bytes, {{output_name, record.blobs[1].digest}}}};
  }

private:
  static constexpr const char* output_name = "linked.cubin";

  /// False if the cache does not have the link intact.
  bool restore(const Digest& key) try {
    const auto cached = store_.cachedStep(key);
    if (cached) {
      attempt_.result = {
          .status = Status::ok, .log = store_.loadBlob(cached->log), .output_bytes = cached->output_bytes};
      attempt_.cubin = store_.loadBlob(cached->outputs.at(output_name));
    }
    return cached.has_value();
  } catch (const Error&) {
    return false;
  }

  [[nodiscard]] std::vector<std::string> commandWords() const {
    const Outcome& outcome = attempt_.parts.front().unit->facts->outcome;
    const fs::path toolkit = outcome.toolkit.value_or("");
    const fs::path nvlink = locateNvlink(outcome.compiler, toolkit);
    std::vector<std::string> words{nvlink, "--arch=" + attempt_.arch, "--options-file", "inputs.rsp"};
    const auto any = [&](const auto& holds) {
      return std::ranges::any_of(attempt_.parts, holds, &LinkedPart::target);
    };
    // The link compiles such code, and only its own ptxas can tell the spills.
    if (any([](const Target& target) { return target.linkage == Linkage::lto; }))
      words.insert(words.end(), {"-dlto", "-nvvmpath=" + (toolkit / "nvvm").string(), "-Xptxas", "-v"});
    if (any([](const Target& target) { return target.device_debug; }))
      words.emplace_back("-g");
    if (attempt_.configured != nullptr)
      for (const std::string& library : attempt_.configured->libraries) {
        if (!isFile(context_.root / library))
          throw Error("there is no library {}; build it first", library);
        words.push_back(context_.root / library);
      }
    if (const auto runtime = findToolkitLibrary(toolkit, "libcudadevrt.a"))
      words.push_back(*runtime);
    words.insert(words.end(), {"-o", output_name});
    return words;
  }

  [[nodiscard]] Digest keyOf(const std::vector<std::string>& words) const {
    KeyBuilder key;
    for (const std::string& word : words) {
      std::string_view folder = word;
      const fs::path file =
          consumePrefix(folder, "-nvvmpath=") ? fs::path(folder) / "lib64/libnvvm.so" : fs::path(word);
      key.add(word, file.is_absolute() ? context_.files.stateOf(file).value_or(FileStates::State()).digest : "");
    }
    for (const std::string& variable : compileEnvironment())
      key.add("variable", variable);
    for (const LinkedPart& part : attempt_.parts)
      key.add("input", codeOf(part));
    return key.finish();
  }

  Store& store_;
  CompileContext& context_;
  LinkAttempt& attempt_;
};

bool awaitsLink(const Unit& unit, const Target& target) {
  return (target.linkage == Linkage::relocatable && target.cubin) ||
         (target.linkage == Linkage::lto && target.status != TargetStatus::failed && unit.facts->outcome.fatbin);
}

/// Units that were linked before, as in another shard, can still provide what the others need.
std::vector<LinkAttempt> planAttempts(Store& store, Run& run, const Settings& settings) {
  struct Inputs {
    std::vector<LinkedPart> parts;
    std::vector<LinkInput> inputs;
  };
  std::map<std::string, Inputs> by_arch;
  for (Unit& unit : run.units)
    for (int index = 0; const Target& target : unit.facts->targets) {
      if (awaitsLink(unit, target) || (target.linkage == Linkage::linked && target.cubin)) {
        const Recipe recipe = Recipe::deserialize(store.loadRecipe(run.info.id, unit.name));
        auto& [parts, inputs] = by_arch[replaceAll(target.arch, "compute_", "sm_")];
        // Of two images of a unit for one architecture, the link takes one.
        if (parts.empty() || parts.back().unit != &unit) {
          parts.push_back({&unit, index});
          inputs.push_back({unit.name.display(), linkGroupOf({unit.name, recipe.command}, settings),
                            target.cubin ? readLinkSymbols(store.loadBlob(*target.cubin)) : LinkSymbols()});
        }
      }
      ++index;
    }
  std::vector<LinkAttempt> attempts;
  for (const auto& [arch, of_arch] : by_arch)
    for (const Link& link : planLinks(of_arch.inputs)) {
      if (of_arch.parts[link.members.front()].target().linkage == Linkage::linked)
        continue;
      LinkAttempt& attempt = attempts.emplace_back(LinkAttempt{
          arch, {}, link.members.size(), of_arch.inputs[link.members.front()].group.configured, link.problem});
      for (const std::vector<std::size_t>* list : {&link.members, &link.providers})
        for (const std::size_t index : *list)
          attempt.parts.push_back(of_arch.parts[index]);
    }
  return attempts;
}

/// Every member has the step, so that its facts do not depend on which of them were cached. One has the sample.
void addStep(const LinkAttempt& attempt) {
  const std::span members(attempt.parts.data(), attempt.members);
  const auto compiled = std::ranges::find_if(members, [](const LinkedPart& part) { return !part.unit->cached; });
  const Unit* timed = (compiled != members.end() ? *compiled : members.front()).unit;
  for (const LinkedPart& part : members) {
    Unit& unit = *part.unit;
    std::vector<Step>& steps = unit.facts.edit().steps;
    std::vector<int> after;
    for (int index = 0; std::cmp_less(index, steps.size()); ++index)
      if (steps[static_cast<std::size_t>(index)].arch == part.target().arch)
        after = {index};
    if (&unit == timed && attempt.result.sample) {
      unit.samples.steps.emplace_back(*attempt.result.sample).step = static_cast<int>(steps.size());
      if (std::exchange(unit.cached, false))
        unit.reason = "its link changed";
    }
    steps.push_back(
        {Phase::nvlink, attempt.arch, attempt.command, attempt.result.status, attempt.result.output_bytes, after});
  }
}

} // namespace

void linkRun(Store& store, CompileContext& context, std::int64_t id, const Settings& settings, Capacity capacity) {
  if (!hasUnlinkedCode(store, id))
    return;
  Run run = store.loadRun(id);
  std::vector<LinkAttempt> attempts = planAttempts(store, run, settings);
  Scheduler scheduler(capacity);
  for (LinkAttempt& attempt : attempts)
    if (!attempt.problem)
      scheduler.add({.run =
                         [&] {
                           UnitRecord record;
                           try {
                             Linker(store, context, attempt).run(record);
                           } catch (const Error& failure) {
                             attempt.problem = failure.what();
                           }
                           store.recordUnit(record);
                         },
                     .urgency = {static_cast<double>(attempt.parts.size()), 0}});
  scheduler.run([&] { context.cancellation.request(); });
  if (context.cancellation.requested())
    return;
  std::set<const Unit*> changed;
  for (const LinkAttempt& attempt : attempts) {
    for (const LinkedPart& member : std::span(attempt.parts.data(), attempt.members)) {
      changed.insert(member.unit);
      if (attempt.problem)
        member.target().note = "not linked: " + *attempt.problem;
      if (attempt.refused) {
        UnitFacts& facts = member.unit->facts.edit();
        facts.outcome.status = Status::failed;
        facts.diagnostics.push_back(
            {Severity::error, Phase::nvlink, attempt.arch, {}, {}, {}, {}, *attempt.problem});
      }
    }
    if (!attempt.problem || attempt.refused)
      addStep(attempt);
    if (!attempt.problem)
      applyLink(store, attempt.parts, attempt.members, attempt.cubin, attempt.result.log);
  }
  replaceUnits(store, id, {changed.begin(), changed.end()});
}

} // namespace culens
