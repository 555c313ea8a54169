#include "analyzer/live/preview.h"

#include <algorithm>

namespace culens {

void Preview::applyTo(UnitFacts& whole) const {
  for (const Kernel& kernel : kernels) {
    const auto predecessor = replaced.find(kernel.id);
    const std::string& old_id = predecessor != replaced.end() ? predecessor->second.id : kernel.id;
    const auto is_its = [&](const auto& record) {
      return (record.kernel == kernel.id || record.kernel == old_id) && record.target == kernel.target;
    };
    const auto place = std::ranges::find_if(whole.kernels, [&](const Kernel& old) {
      return (old.id == old_id || old.id == kernel.id) && old.target == kernel.target;
    });
    (place != whole.kernels.end() ? *place : whole.kernels.emplace_back()) = kernel;
    std::erase_if(whole.functions, is_its);
    bool spills = kernel.spill_stores > 0 || kernel.spill_loads > 0;
    bool has_stack = kernel.stack_bytes > 0;
    for (const DeviceFunction& callee : functions)
      if (is_its(callee)) {
        whole.functions.push_back(callee);
        spills = spills || callee.spill_stores > 0 || callee.spill_loads > 0;
        has_stack = has_stack || callee.stack_bytes > 0;
      }
    std::erase_if(whole.evidence, [&](const Evidence& evidence) {
      return is_its(evidence) && (old_id != kernel.id || (evidence.kind == EvidenceKind::spill && !spills) ||
                                  (evidence.kind == EvidenceKind::local_array && !has_stack));
    });
  }
}

} // namespace culens
