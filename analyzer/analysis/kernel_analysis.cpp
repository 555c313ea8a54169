#include "analyzer/analysis/kernel_analysis.h"

#include "analyzer/compile/run_each.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/kernel_compile.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace culens {
namespace {

/// The longest word that the text of a unit has if one of its kernels matches. Symbols and ids tell none.
std::string wordOf(std::string_view pattern) {
  std::string_view longest;
  constexpr std::size_t id_digits = 12;
  const bool is_id = pattern.size() == id_digits && std::ranges::all_of(pattern, llvm::isHexDigit);
  pattern = is_id || pattern.starts_with("_Z") ? "" : pattern.substr(0, pattern.find_first_of("<(#"));
  while (!pattern.empty()) {
    const auto* end =
        std::ranges::find_if(pattern, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    longest = std::ranges::max(longest, std::string_view(pattern.begin(), end), {}, &std::string_view::size);
    pattern = {std::min(end + 1, pattern.end()), pattern.end()};
  }
  return std::string(longest);
}

Unit compileWish(CompileContext& context, const UnitRequest& unit, const KernelWish& wish) {
  Compilation compilation(context,
                          makeInvocation(unit.command, {context.options.archs, !context.options.figures_only}));
  return compileKernels(compilation, unit.name, wish);
}

/// Compiles an instantiation that the unit lacks, as if its last line named it. `known` are the unit's own
/// kernels.
Unit compileNamed(CompileContext& context, const UnitRequest& unit, const std::string& name,
                  const std::set<std::string>& known, KernelWish wish) {
  Overlay::Texts texts = context.overlay->texts();
  texts[unit.command.file] = std::make_shared<std::string>(
      fmt::format("{}\n\nvoid* culens_named = (void*)&{};\n", context.overlay->read(unit.command.file), name));
  context.overlay = std::make_shared<Overlay>(std::move(texts));
  wish.narrow = [&](std::vector<Kernel>& kernels) {
    const std::string family = name.substr(0, name.find('<'));
    std::erase_if(kernels, [&](const Kernel& kernel) {
      return known.contains(kernel.name) || !matchesKernel(family, kernel);
    });
  };
  Unit named = compileWish(context, unit, wish);
  if (const Diagnostic* error = firstError(named.facts->diagnostics))
    throw Error("{} has no {}, and cannot be given one: {}", unit.name.display(), name, error->message);
  return named;
}

} // namespace

std::vector<Unit> analyzeKernels(CompileContext& context, const std::vector<UnitRequest>& units,
                                 const std::string& pattern, Capacity capacity,
                                 const ProgressListener& on_progress) {
  const KernelWish common{.word = wordOf(pattern),
                          .spare_jobs =
                              capacity.jobs / static_cast<int>(std::max<std::size_t>(units.size(), 1)) - 1};
  std::vector<Unit> results(units.size());
  // Absent for a unit whose text lacks the word.
  std::vector<std::optional<std::set<std::string>>> known(units.size());
  runEach(units.size(), pattern, capacity, on_progress, [&](std::size_t index) {
    KernelWish wish = common;
    wish.narrow = [&](std::vector<Kernel>& kernels) {
      std::set<std::string>& names = known[index].emplace();
      std::erase_if(kernels, [&](const Kernel& kernel) {
        names.insert(kernel.name);
        return !matchesKernel(pattern, kernel);
      });
    };
    if (!context.cancellation.requested())
      results[index] = compileWish(context, units[index], wish);
  });
  const auto is_blank = [](const Unit& unit) {
    return unit.facts->kernels.empty() && unit.facts->outcome.status == Status::ok;
  };
  const bool names_arguments = pattern.ends_with('>') && pattern.find_first_of("*=") == std::string::npos;
  for (std::size_t index = 0; names_arguments && index < units.size(); ++index)
    if (known[index] && std::ranges::all_of(results, is_blank) && !context.cancellation.requested())
      results[index] = compileNamed(context, units[index], pattern, *known[index], common);
  std::erase_if(results, is_blank);
  if (results.empty() && !context.cancellation.requested())
    throw Error("no kernel of {0} matches '{1}'; write * for any text, as in '*{2}*'. A template that is not "
                "instantiated needs its arguments, as in '{2}<float, 64>'",
                units.size() == 1 ? units.front().name.display() : counted(std::ssize(units), "unit"), pattern,
                common.word);
  return results;
}

} // namespace culens
