#include "analyzer/extract/linked_figures.h"

#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/names.h"
#include "analyzer/formats/ptx.h"
#include "analyzer/formats/ptxas_log.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace culens {
namespace {

/// The calls between the parts of a link, from their PTX.
class CallGraph {
public:
  CallGraph(Store& store, const std::vector<LinkedPart>& parts) : parts_(parts) {
    for (const LinkedPart& part : parts) {
      const OptionalText& ptx = part.target().ptx;
      modules_.push_back(parsePtxModule(texts_.emplace_back(ptx ? store.loadBlob(*ptx) : "")));
      for (const PtxFunction& function : modules_.back().functions)
        definer_.emplace(function.name, modules_.size() - 1);
    }
  }

  [[nodiscard]] std::vector<DeviceFunction> calleesInOtherParts(std::size_t home, std::string_view kernel) const {
    std::vector<std::pair<std::size_t, std::string_view>> reached{{home, kernel}};
    std::set seen(reached.begin(), reached.end());
    std::vector<DeviceFunction> callees;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const auto [part, name] = reached[next];
      const PtxFunction* function = modules_[part].find(name);
      if (function == nullptr)
        continue;
      const std::vector<DeviceFunction>& measured = parts_[part].unit->facts->functions;
      const auto figures =
          part == home ? measured.end() : std::ranges::find_if(measured, [&](const DeviceFunction& candidate) {
            return candidate.mangled == function->name && candidate.target == parts_[reached[next].first].index;
          });
      if (figures != measured.end())
        callees.push_back(*figures);
      for (const auto& call : parsePtxBody(*function).calls) {
        const auto elsewhere = definer_.find(call.first);
        const std::size_t owner =
            modules_[part].find(call.first) != nullptr || elsewhere == definer_.end() ? part : elsewhere->second;
        if (seen.emplace(owner, call.first).second)
          reached.emplace_back(owner, call.first);
      }
    }
    return callees;
  }

private:
  const std::vector<LinkedPart>& parts_;
  std::deque<std::string> texts_;
  std::vector<PtxModule> modules_;
  std::map<std::string_view, std::size_t> definer_;
};

void takeFigures(const CubinFunction& linked, Kernel& kernel) {
  kernel.unlinked_registers = kernel.registers;
  kernel.unlinked_stack_bytes = kernel.stack_bytes;
  kernel.unlinked_shared_bytes = kernel.shared_bytes;
  copyFigures(linked, kernel);
  kernel.provisional = false;
}

/// What ptxas said of a kernel and of its callees.
struct LoggedKernel {
  const PtxasKernel* own = nullptr;
  std::vector<const PtxasFunction*> callees;
};

/// With link-time optimization, the link's own ptxas run is the only one.
void takeSpills(const LoggedKernel& logged, Kernel& kernel, std::vector<DeviceFunction>& functions) {
  if (logged.own == nullptr)
    return;
  kernel.spill_stores = logged.own->frame.spill_stores;
  kernel.spill_loads = logged.own->frame.spill_loads;
  for (const PtxasFunction* callee : logged.callees)
    functions.push_back({.name = readableName(callee->mangled).full,
                         .mangled = callee->mangled,
                         .kernel = kernel.id,
                         .arch = kernel.arch,
                         .target = kernel.target,
                         .spill_stores = callee->frame.spill_stores,
                         .spill_loads = callee->frame.spill_loads,
                         .stack_bytes = callee->frame.stack_bytes});
}

} // namespace

void applyLink(Store& store, const std::vector<LinkedPart>& parts, std::size_t members, std::string_view cubin,
               std::string_view log) {
  const Cubin linked = parseCubin(cubin);
  const PtxasLog compiled = parsePtxasLog(log);
  std::map<std::string_view, LoggedKernel> logged;
  for (const PtxasKernel& kernel : compiled.kernels)
    logged[kernel.mangled].own = &kernel;
  for (const PtxasFunction& function : compiled.functions)
    logged[function.after_kernel].callees.push_back(&function);
  const Digest digest = digestOf(cubin);
  const auto calls = parts.size() > 1 ? std::make_unique<CallGraph>(store, parts) : nullptr;
  for (std::size_t member = 0; member < members; ++member) {
    const LinkedPart& part = parts[member];
    Target& target = part.target();
    UnitFacts& facts = part.unit->facts.edit();
    const bool compiled_by_link = std::exchange(target.linkage, Linkage::linked) == Linkage::lto;
    target.linked_cubin = digest;
    target.status = TargetStatus::measured;
    target.note.reset();
    if (const auto arch = parseArch(target.arch))
      target.arch = arch->realName();
    for (Kernel& kernel : facts.kernels) {
      if (kernel.target != part.index)
        continue;
      kernel.arch = target.arch;
      if (const auto code = linked.functions.find(kernel.mangled); code != linked.functions.end())
        takeFigures(code->second, kernel);
      if (compiled_by_link)
        takeSpills(logged[kernel.mangled], kernel, facts.functions);
      else if (calls)
        for (DeviceFunction& callee : calls->calleesInOtherParts(member, kernel.mangled)) {
          callee.kernel = kernel.id;
          callee.target = kernel.target;
          facts.functions.push_back(std::move(callee));
        }
    }
  }
}

} // namespace culens
