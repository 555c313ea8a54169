#include "analyzer/slicing/whole_rival.h"

#include <llvm/ADT/ScopeExit.h>

#include <thread>

namespace culens {

WholeRival::WholeRival(const Compilation& compilation, const PlannedTarget& target, std::string text)
    : twin_(compilation.twin()), limits_(compilation.context.limits()) {
  limits_.cancellation = &stop_;
  cicc_ = std::async(std::launch::async, [this, target, text = std::move(text)] {
    const llvm::scope_exit at_end([this] { stop_.request(); });
    writeFile(preprocessStepOf(twin_.plan, target).product.value_or(""), text);
    twin_.runAgain(target.ptx_step, {}, limits_);
  });
  // A process heeds only one cancellation, so the user's is passed on.
  relay_ = std::async(std::launch::async, [this] {
    while (!stop_.requested() && !twin_.context.cancellation.requested())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    stop_.request();
  });
}

const Compilation& WholeRival::finish() {
  cicc_.get();
  return twin_;
}

} // namespace culens
