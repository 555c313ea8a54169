#pragma once

#include "analyzer/query/selection.h"
#include "cli/shared_options.h"

namespace culens {

/// KERNEL, with `--run`, `--arch` and `--file` to say which one is meant.
struct KernelChoice {
  std::string query;
  std::string run = "latest";
  KernelFilter filter;

  void declare(Options& options, const OptionName& argument = {
                                     "KERNEL", "", "A name, part of one, a pattern with *, or an id", true});
  /// The run, narrowed to that one kernel's results. Throws, naming the choices, if there are several or none.
  [[nodiscard]] Assessment choose(Assessment assessment) const;
  /// Narrows the run to the instantiations that the name fits. False unless they are several, of one template.
  bool narrowToTemplate(Assessment& assessment) const;
};

} // namespace culens
