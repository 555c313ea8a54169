#include "analyzer/slicing/slice_order.h"

#include "analyzer/formats/ptx.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

constexpr auto npos = std::string_view::npos;

/// Whether cicc sees all calls of the function. Those of its own library have no mangled names.
bool isFittedToItsCalls(std::string_view symbol, bool relocatable) {
  return relocatable ? contains(symbol, "_INTERNAL_") || contains(symbol, "_GLOBAL__N") : symbol.starts_with("_Z");
}

} // namespace

std::int64_t dynamicAlignmentOf(std::string_view ptx) {
  constexpr std::string_view declaration = "\n.extern .shared .align";
  std::int64_t alignment = 0;
  for (auto at = ptx.find(declaration); at != npos; at = ptx.find(declaration, at + 1)) {
    std::string_view rest = ptx.substr(at + declaration.size());
    alignment = std::max(alignment, consumeInteger(rest).value_or(0));
  }
  return alignment;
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

SliceOrder orderSlice(const UnitFacts& whole, const std::vector<const Kernel*>& kernels,
                      std::int64_t dynamic_alignment) {
  const int target = kernels.front()->target;
  const bool relocatable = whole.targets.at(static_cast<std::size_t>(target)).linkage != Linkage::whole;
  SliceOrder order{.dynamic_alignment = dynamic_alignment};
  std::set<std::string> ids;
  for (const Kernel* kernel : kernels)
    ids.insert(kernel->id);

  std::set<std::string_view> called;
  for (const DeviceFunction& function : whole.functions)
    if (function.target == target && isFittedToItsCalls(function.mangled, relocatable)) {
      order.callees.insert(function.name);
      if (ids.contains(function.kernel.value_or("")))
        called.insert(function.name);
    }
  for (const DeviceFunction& function : whole.functions)
    if (function.target == target && function.kernel && called.contains(function.name))
      ids.insert(*function.kernel);
  for (const Kernel& kernel : whole.kernels)
    if (kernel.target == target && ids.contains(kernel.id))
      order.kernels.push_back({kernel.name, kernel.family});
  return order;
}

std::string standInsFor(const SliceOrder& order) {
  if (order.dynamic_alignment == 0)
    return "";
  return fmt::format("__attribute__((global)) void culens_stand_in(char* out) {{\n"
                     "extern __attribute__((shared)) __attribute__((aligned({}))) char culens_dynamic[];\n"
                     "*out = *culens_dynamic; }}\n",
                     order.dynamic_alignment);
}

OptionalText doubtAbout(std::string_view ptx, const SliceOrder& order, bool relocatable) {
  if (!relocatable && contains(ptx, ".callprototype"))
    return "it calls through a pointer, which may lead to any function of the unit";
  const PtxModule module = parsePtxModule(ptx);
  for (const PtxFunction& function : module.functions)
    if (!module.debug && !function.is_kernel && isFittedToItsCalls(function.name, relocatable))
      if (const ReadableName name = readableName(function.name); !order.callees.contains(name.full))
        return fmt::format("{} is not inlined, and its other callers are not known", name.family);
  return std::nullopt;
}

} // namespace culens
