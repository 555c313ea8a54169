#include "analyzer/slicing/kernel_ties.h"

#include "analyzer/formats/ptx.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

namespace culens {
namespace {

constexpr auto npos = std::string_view::npos;

bool isFittedToItsCalls(std::string_view symbol, bool relocatable) {
  // The slow paths of the maths library only ever get values that are computed at run time.
  if (!symbol.starts_with("_Z") && contains(symbol, "slowpath"))
    return false;
  return !relocatable || contains(symbol, "_INTERNAL_") || contains(symbol, "_GLOBAL__N") ||
         symbol.starts_with("__internal_");
}

bool isSymbolCharacter(char character) { return llvm::isAlnum(character) || character == '_' || character == '$'; }

/// A shared array's symbol without the part that differs between a unit and its slice: `<length>_INTERNAL_<hash>`.
std::string stableArrayName(std::string_view symbol) {
  const auto at = std::min(symbol.find("_INTERNAL_"), symbol.find("_GLOBAL__N_"));
  if (at == npos || at == 0)
    return std::string(symbol);
  const auto digits = symbol.find_last_not_of("0123456789", at - 1) + 1;
  const auto length = static_cast<std::size_t>(parseInteger(symbol.substr(digits, at - digits)).value_or(0));
  return fmt::format("{}{}", symbol.substr(0, digits), symbol.substr(std::min(at + length, symbol.size())));
}

/// Calls `receive(symbol, alignment, is_dynamic)` for each declaration of a shared array.
void forEachSharedArray(std::string_view text,
                        const std::function<void(std::string_view, std::int64_t, bool)>& receive) {
  constexpr std::string_view directive = ".shared .align";
  for (auto at = text.find(directive); at != npos; at = text.find(directive, at + 1)) {
    std::string_view rest = text.substr(at + directive.size());
    const std::int64_t alignment = consumeInteger(rest).value_or(0);
    rest = rest.substr(0, rest.find_first_of("[;\n"));
    receive(rest.substr(rest.rfind(' ') + 1), alignment, text.substr(0, at).ends_with(".extern "));
  }
}

/// The functions and shared arrays at the top level of a module, and which of them a piece of text names.
class ModuleSymbols {
public:
  ModuleSymbols(std::string_view ptx, bool relocatable) : module(parsePtxModule(ptx)), relocatable_(relocatable) {
    std::size_t from = 0;
    for (const PtxFunction& function : module.functions) {
      const auto start = static_cast<std::size_t>(function.text.data() - ptx.data());
      readTopLevel(ptx.substr(from, start - from));
      from = start + function.text.size();
      if (!function.is_kernel)
        symbols_[function.name].function = &function;
    }
  }

  /// Adds all that the text uses, directly or through calls.
  void addUses(std::string_view text, TiedKernel& user) {
    std::set<std::string_view> seen;
    for (std::vector pending{text}; !pending.empty();) {
      const std::string_view code = pending.back();
      pending.pop_back();
      forEachSharedArray(
          code, [&](std::string_view symbol, std::int64_t, bool) { user.arrays.insert(stableArrayName(symbol)); });
      for (std::size_t at = 0; !symbols_.empty() && at < code.size(); ++at) {
        const std::string_view word = llvm::StringRef(code.substr(at)).take_while(isSymbolCharacter);
        // Opcodes' parts and registers are most of the words.
        const bool may_be_symbol = !word.empty() && at > 0 && code[at - 1] != '.' && code[at - 1] != '%';
        at += word.size();
        if (const auto found = may_be_symbol ? symbols_.find(word) : symbols_.end();
            found != symbols_.end() && seen.insert(word).second)
          use(word, found->second, user, pending);
      }
    }
  }

  /// What is used by initializers, and by functions that no call of `addUses` has reached.
  TiedKernel remainingUses() {
    std::vector<std::string_view> texts = initializers_;
    for (const auto& [name, symbol] : symbols_)
      if (symbol.function != nullptr && !symbol.is_used)
        texts.push_back(symbol.function->text.substr(symbol.function->body_offset));
    TiedKernel uses;
    for (const std::string_view text : texts)
      addUses(text, uses);
    return uses;
  }

  const PtxModule module;

private:
  struct Symbol {
    const PtxFunction* function = nullptr; ///< Null for an array.
    std::int64_t dynamic_alignment = 0;
    bool is_used = false;
  };

  void readTopLevel(std::string_view text) {
    forEachSharedArray(text, [&](std::string_view symbol, std::int64_t alignment, bool is_dynamic) {
      symbols_[symbol].dynamic_alignment = is_dynamic ? alignment : 0;
    });
    for (const std::string_view line : splitLines(text))
      if (const auto equals = line.find('='); equals != npos && line.starts_with('.'))
        initializers_.push_back(line.substr(equals));
  }

  void use(std::string_view name, Symbol& symbol, TiedKernel& user, std::vector<std::string_view>& pending) const {
    symbol.is_used = true;
    if (symbol.function != nullptr) {
      pending.push_back(symbol.function->text);
      if (!module.debug && isFittedToItsCalls(name, relocatable_))
        user.callees.insert(readableName(name).full);
    } else if (symbol.dynamic_alignment > 0) {
      user.dynamic_alignment = std::max(user.dynamic_alignment, symbol.dynamic_alignment);
    } else {
      user.arrays.insert(stableArrayName(name));
    }
  }

  bool relocatable_;
  std::map<std::string_view, Symbol> symbols_;
  std::vector<std::string_view> initializers_;
};

} // namespace

bool isInstantiation(const ReadableName& kernel) { return withoutParameters(kernel.full).ends_with('>'); }

bool TiedKernel::isTiedLike(const TiedKernel& other) const {
  return bounded == other.bounded && dynamic_alignment == other.dynamic_alignment && callees == other.callees &&
         arrays == other.arrays;
}

bool SliceOrder::covers(const SliceOrder& other) const {
  return dynamic_alignment == other.dynamic_alignment && llvm::all_of(other.kernels, [&](const Member& needed) {
           return llvm::any_of(kernels, [&](const Member& own) {
             return own.name.full == needed.name.full && (needed.leads_only || !own.leads_only);
           });
         });
}

KernelTies::KernelTies(std::string_view ptx, bool relocatable)
    : calls_through_pointer_(!relocatable && contains(ptx, ".callprototype")) {
  ModuleSymbols symbols(ptx, relocatable);
  for (const PtxFunction& function : symbols.module.functions)
    if (function.is_kernel) {
      TiedKernel& kernel = kernels_.emplace_back(
          TiedKernel{readableName(function.name), std::string(function.name), function.max_threads.has_value()});
      symbols.addUses(function.text, kernel);
      callees_.insert(kernel.callees.begin(), kernel.callees.end());
    }
  TiedKernel others = symbols.remainingUses();
  used_outside_.merge(others.callees);
  used_outside_.merge(others.arrays);
}

const TiedKernel* KernelTies::find(std::string_view name) const {
  if (const auto same =
          llvm::find_if(kernels_, [&](const TiedKernel& kernel) { return kernel.name.full == name; });
      same != kernels_.end())
    return &*same;
  const auto stem = [](const TiedKernel& kernel) { return withoutParameters(kernel.name.full); };
  return std::ranges::count(kernels_, withoutParameters(name), stem) == 1
             ? &*std::ranges::find(kernels_, withoutParameters(name), stem)
             : nullptr;
}

std::int64_t KernelTies::dynamicAlignment() const {
  std::int64_t alignment = 0;
  for (const TiedKernel& kernel : kernels_)
    alignment = std::max(alignment, kernel.dynamic_alignment);
  return alignment;
}

const TiedKernel* KernelTies::leaderOf(const TiedKernel& kernel) const {
  for (const TiedKernel* earlier = &kernel; !kernel.bounded && earlier != kernels_.data();)
    if ((--earlier)->bounded)
      return earlier;
  return nullptr;
}

SliceOrder KernelTies::orderFor(const std::vector<ReadableName>& wanted) const {
  std::set<const TiedKernel*> members;
  std::set<const TiedKernel*> leaders;
  std::vector<ReadableName> unknown;
  std::set<std::string_view> used;
  const auto add = [&](const TiedKernel& kernel) {
    members.insert(&kernel);
    used.insert(kernel.callees.begin(), kernel.callees.end());
    used.insert(kernel.arrays.begin(), kernel.arrays.end());
  };
  for (const ReadableName& name : wanted)
    if (const TiedKernel* kernel = find(name.full)) {
      add(*kernel);
      leaders.insert(leaderOf(*kernel));
    } else {
      unknown.push_back(name);
    }
  const auto is_used = [&](const std::string& name) { return used.contains(name); };
  for (std::size_t before = 0; !used.empty() && before != members.size();) {
    before = members.size();
    for (const TiedKernel& kernel : kernels_)
      if (llvm::any_of(kernel.callees, is_used) || llvm::any_of(kernel.arrays, is_used))
        add(kernel);
  }

  SliceOrder order{.dynamic_alignment = dynamicAlignment()};
  for (const TiedKernel& kernel : kernels_)
    if (members.contains(&kernel) || leaders.contains(&kernel))
      order.kernels.push_back({kernel.name, !members.contains(&kernel)});
  for (ReadableName& name : unknown)
    order.kernels.push_back({std::move(name)});
  return order;
}

bool KernelTies::learn(const TiedKernel& newer) {
  const TiedKernel* known = find(newer.name.full);
  if (known == nullptr || known->isTiedLike(newer))
    return false;
  // Launch bounds come or go for all instantiations of a template at once.
  if (known->bounded != newer.bounded && isInstantiation(newer.name))
    for (TiedKernel& sibling : kernels_)
      if (sibling.name.family == newer.name.family && isInstantiation(sibling.name))
        sibling.bounded = newer.bounded;
  TiedKernel& kernel = kernels_[static_cast<std::size_t>(known - kernels_.data())];
  kernel = {kernel.name, kernel.symbol, newer.bounded, newer.dynamic_alignment, newer.callees, newer.arrays};
  return true;
}

void KernelTies::replace(std::string_view name, const std::vector<ReadableName>& successors) {
  const TiedKernel* known = find(name);
  if (known == nullptr)
    return;
  TiedKernel old = *known;
  // An array that is the old instantiation's alone is most likely declared in it, and ties no other.
  std::erase_if(old.arrays, [&](const std::string& array) {
    return llvm::count_if(kernels_, [&](const TiedKernel& kernel) { return kernel.arrays.contains(array); }) == 1;
  });
  auto place = kernels_.begin() + (known - kernels_.data());
  std::vector<TiedKernel> newcomers;
  for (const ReadableName& successor : successors)
    if (llvm::none_of(kernels_, [&](const TiedKernel& kernel) { return kernel.name.full == successor.full; }))
      newcomers.emplace_back(old).name = successor;
  if (llvm::none_of(successors, [&](const ReadableName& successor) { return successor.full == old.name.full; }))
    place = kernels_.erase(place);
  kernels_.insert(place, newcomers.begin(), newcomers.end());
}

OptionalText KernelTies::doubtAbout(const KernelTies& slice, const std::vector<ReadableName>& wanted) const {
  if (slice.calls_through_pointer_)
    return "it calls through a pointer, which may lead to any function of the unit";
  for (const ReadableName& name : wanted) {
    const TiedKernel* sliced = slice.find(name.full);
    const TiedKernel* own = find(name.full);
    if (sliced == nullptr || own == nullptr)
      return "the slice does not have it";
    const TiedKernel* leader = slice.leaderOf(*sliced);
    if ((leader != nullptr ? find(leader->name.full) : nullptr) != leaderOf(*own))
      return "cicc compiles the kernels with launch bounds in another order than in the unit";
    for (const std::string& callee : sliced->callees)
      if (!callees_.contains(callee))
        return fmt::format("{} is not inlined, and its other callers are not known", withoutParameters(callee));
    for (const std::string& used : llvm::concat<const std::string>(sliced->callees, sliced->arrays))
      if (used_outside_.contains(used) && !slice.used_outside_.contains(used))
        return fmt::format("{} is also used outside any kernel", withoutParameters(used));
  }
  return std::nullopt;
}

std::int64_t dynamicAlignmentBound(std::string_view preprocessed) {
  constexpr std::string_view attribute = "__attribute__((shared))";
  constexpr std::int64_t usual = 16;
  constexpr std::int64_t largest = 1024;
  std::int64_t bound = 0;
  for (auto at = preprocessed.find(attribute); at != npos; at = preprocessed.find(attribute, at + 1)) {
    const auto start = preprocessed.find_last_of(";{}", at) + 1;
    if (const auto statement = preprocessed.substr(start, preprocessed.find(';', at) - start);
        contains(statement, "extern"))
      bound = std::max(bound, contains(statement, "aligned(") || contains(statement, "alignas") ? largest : usual);
  }
  return bound;
}

} // namespace culens
