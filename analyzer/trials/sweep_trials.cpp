#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/source_settings.h"
#include "analyzer/trials/trial_plans.h"

#include <algorithm>

namespace culens {
namespace {

OptionalText commandLineValue(const Invocation& invocation, const std::string& name) {
  OptionalText value;
  for (const NvccOption& option : invocation.options)
    if (option.name == "--define-macro" && split(option.value, '=').front() == name)
      value = option.value == name ? "1" : option.value.substr(name.size() + 1);
  return value;
}

/// The same number, however it is written, or else the same text.
bool isSameArgument(const std::string& left, const std::string& right) {
  return literalValue(left) ? literalValue(left) == literalValue(right) : left == right;
}

/// Leaves the instantiations that are most like the expected one: the kernel itself, or what has taken its place.
void narrowToSuccessors(const KernelResult& original, const std::vector<std::string>& expected,
                        std::vector<Kernel>& kernels) {
  std::erase_if(kernels, [&](const Kernel& kernel) { return kernel.family != original.kernel->family; });
  const auto distance = [&](const Kernel& kernel) {
    const std::vector<std::string> arguments = templateArgumentsOf(kernel.name);
    int other_types = 0;
    int other_numbers = 0;
    for (std::size_t index = 0; index < std::min(arguments.size(), expected.size()); ++index)
      if (!isSameArgument(arguments[index], expected[index]))
        ++(literalValue(expected[index]) ? other_numbers : other_types);
    const bool is_expected = other_types + other_numbers == 0;
    const bool was_there = std::ranges::count(original.unit->facts->kernels, kernel.name, &Kernel::name) > 0;
    return std::tuple(!is_expected, !is_expected && was_there, other_types, other_numbers,
                      is_expected && kernel.name != original.kernel->name);
  };
  if (kernels.empty())
    return;
  const auto least = distance(*std::ranges::min_element(kernels, {}, distance));
  std::erase_if(kernels, [&](const Kernel& kernel) { return distance(kernel) != least; });
}

/// A definition in a file wins over one on the command line, with no more than a warning.
void requireNotRedefined(const UnitFacts& facts, const TrialChange& change) {
  for (const Diagnostic& message : facts.diagnostics)
    for (const auto& [name, value] : change.definitions)
      if (message.file && message.line &&
          (contains(message.message, '"' + name + "\" redefined") ||
           contains(message.message, "'" + name + "' redefined") ||
           contains(message.message, "'" + name + "' macro redefined")))
        throw Error("{}:{} defines {} whatever the command says; write --set in place of -D to change it there",
                    *message.file, *message.line, name);
}

class Sweep {
public:
  explicit Sweep(const TuningJob& job)
      : job_(job), original_(job.compiler.original), source_(job.compiler.sources, original_),
        combinations_(combine(job.request.sweep, job.request.constraints, job.judge.fixedValues())) {
    for (const SweepAxis& axis : job.request.sweep)
      for (const std::string& name : axis.names)
        addSetting(name, axis.are_macros);
    // A mistake in the launch should not have to wait for a compile.
    const LaunchRequest& launch = job.request.launch;
    NamedValues any_values = combinations_.valuesOf(0, job.judge.fixedValues());
    for (const std::vector<Expression>* parts : {&launch.block, &launch.grid})
      for (const Expression& part : *parts)
        std::ignore = evaluateWith(part, any_values);
  }

  void run(Tuning& tuning) {
    NamedValues present = presentValues();
    tuning.trials = {job_.judge.judgeUnchanged(job_.compiler.calibrate(), present)};
    for (const SweptSetting& setting : settings_)
      tuning.trials.front().values.push_back(present[setting.name]);
    tuning.settings = settings_;
    tuning.dropped = combinations_.dropped;
    std::vector<Variant> variants(combinations_.values.size());
    job_.run_each(variants.size(), [&](std::size_t index) { variants[index] = compile(index); });
    for (const Variant& variant : variants) {
      tuning.trials.insert(tuning.trials.end(), variant.trials.begin(), variant.trials.end());
      tuning.unchecked = tuning.unchecked || variant.sliced;
    }
    const auto is_like_first = [&](const Variant& variant) {
      const auto launch_of = [](const Trial& trial) { return std::tie(trial.block, trial.grid); };
      return variant.ptx && variant.ptx == variants.front().ptx &&
             launch_of(variant.trials.front()) == launch_of(variants.front().trials.front());
    };
    if (variants.size() > 1 && !context().cancellation.requested() && std::ranges::all_of(variants, is_like_first))
      tuning.note =
          "All these values give the same PTX and launch. Is the name spelled as in the source, and does "
          "this kernel use it?";
  }

private:
  struct Variant {
    std::vector<Trial> trials;
    OptionalText ptx; ///< A digest.
    bool sliced = false;
  };

  [[nodiscard]] CompileContext& context() const { return job_.compiler.context; }

  void addSetting(const std::string& name, bool is_macro) {
    const std::optional<SourceSetting> found = source_.find(name);
    const bool is_macro_or_absent = !found || found->kind == SettingKind::macro;
    const std::vector<std::string> parameters = source_.parameterNames();
    const bool is_parameter = std::ranges::count(parameters, name) > 0;
    if (is_macro && !is_macro_or_absent && !isTestedAsMacro(name))
      throw Error("{} is no macro: it is set at {}:{}; write --set in place of -D to change it there", name,
                  found->spans.front().file, found->spans.front().line);
    if (is_macro || (!is_parameter && commandLineValue(job_.compiler.invocation(), name)) ||
        (!found && isTestedAsMacro(name))) {
      settings_.push_back({name, SettingKind::macro});
      spans_.emplace_back();
      return;
    }
    if (!found && is_parameter)
      throw Error("cannot find where the source gives {} its template argument {}; make that a constant, and "
                  "sweep the constant",
                  original_.kernel->family, name);
    if (!found)
      throw Error("{} is not a constant or a macro of {}, nor a template parameter of {}{}", name,
                  original_.unit->name.display(), original_.kernel->family,
                  parameters.empty() ? "" : ", which has " + join(parameters, ", "));
    for (std::size_t earlier = 0; earlier < spans_.size(); ++earlier)
      if (std::ranges::find_first_of(spans_[earlier], found->spans) != spans_[earlier].end())
        throw Error("{} and {} get their value from the same place, {}; sweep only one of them",
                    settings_[earlier].name, name, settings_[earlier].places.front());
    SweptSetting& setting = settings_.emplace_back(SweptSetting{name, found->kind});
    for (const SourceSpan& span : spans_.emplace_back(found->spans))
      if (const std::string place = fmt::format("{}:{}", span.file, span.line);
          std::ranges::count(setting.places, place) == 0)
        setting.places.push_back(place);
  }

  /// Whether a line such as `#ifdef NAME` or `#if NAME > 1` has the name.
  [[nodiscard]] bool isTestedAsMacro(const std::string& name) const {
    return std::ranges::any_of(job_.compiler.sources, [&](const auto& file) {
      return std::ranges::any_of(splitLines(file.second.text), [&](std::string_view line) {
        line = trim(line);
        return consumePrefix(line, "#") && (trim(line).starts_with("if") || trim(line).starts_with("elif")) &&
               !SourceText("", std::string(line)).occurrences(name).empty();
      });
    });
  }

  /// The fixed values, and those of the swept names that the source spells out as a number.
  [[nodiscard]] NamedValues presentValues() const {
    NamedValues values = job_.judge.fixedValues();
    for (const SweptSetting& setting : settings_) {
      std::set<std::string_view> written;
      for (const SourceSetting found = source_.find(setting.name).value_or(SourceSetting());
           const SourceSpan& span : found.spans)
        written.insert(job_.compiler.sources.at(span.file).textOf(span));
      if (const OptionalText given = commandLineValue(job_.compiler.invocation(), setting.name))
        values.emplace(setting.name, *given);
      else if (written.size() == 1 && literalValue(*written.begin()))
        values.emplace(setting.name, *written.begin());
    }
    return values;
  }

  [[nodiscard]] Variant compile(std::size_t index) const {
    const std::vector<std::string>& values = combinations_.values[index];
    const std::vector<std::string> parameters = source_.parameterNames();
    std::vector<std::string> expected = templateArgumentsOf(original_.kernel->name);
    std::vector<std::size_t> swept_arguments;
    TrialChange change{.narrow = [&](std::vector<Kernel>& all) { narrowToSuccessors(original_, expected, all); }};
    std::vector<std::string> flags;
    for (std::size_t position = 0; position < values.size(); ++position) {
      const std::string& name = settings_[position].name;
      for (const SourceSpan& span : spans_[position])
        change.replacements[span] = values[position];
      if (spans_[position].empty()) {
        change.definitions.emplace_back(name, values[position]);
        flags.push_back(fmt::format("-D{}={}", name, values[position]));
      } else if (const auto parameter =
                     static_cast<std::size_t>(std::ranges::find(parameters, name) - parameters.begin());
                 parameter < std::min(parameters.size(), expected.size())) {
        expected[swept_arguments.emplace_back(parameter)] = values[position];
      }
    }
    const CompiledTrial compiled = job_.compiler.compile(change);
    requireNotRedefined(compiled.facts(), change);

    Variant variant{.sliced = compiled.sliced};
    for (const KernelResult& result : compiled.assessment.kernels) {
      const std::vector<std::string> arguments = templateArgumentsOf(result.kernel->name);
      NamedValues fixed = job_.judge.fixedValues();
      for (std::size_t position = 0; position < std::min(parameters.size(), arguments.size()); ++position)
        fixed[parameters[position]] = arguments[position];
      const bool took_values = std::ranges::all_of(swept_arguments, [&](std::size_t position) {
        return !literalValue(expected[position]) ||
               (position < arguments.size() && isSameArgument(expected[position], arguments[position]));
      });
      Trial& trial = variant.trials.emplace_back(
          took_values ? job_.judge.judge(compiled, result, combinations_.valuesOf(index, fixed))
                      : Trial{.error = "the source does not pass these values on to the kernel"});
      if (withoutParameters(result.kernel->name) != withoutParameters(original_.kernel->name))
        trial.instantiation = withoutParameters(result.kernel->name);
      variant.ptx = result.target().ptx;
    }
    if (variant.trials.empty())
      variant.trials = {TrialJudge::failure(compiled)};
    for (Trial& trial : variant.trials) {
      trial.values = values;
      trial.definitions = flags.empty() ? std::nullopt : OptionalText(quoteCommand(flags));
    }
    return variant;
  }

  const TuningJob& job_;
  const KernelResult& original_;
  KernelSettings source_;
  Combinations combinations_;
  std::vector<SweptSetting> settings_;
  std::vector<std::vector<SourceSpan>> spans_; ///< For each setting. One that goes on the command line has none.
};

} // namespace

void sweepSettings(const TuningJob& job, Tuning& tuning) { Sweep(job).run(tuning); }

} // namespace culens
