#pragma once

#include "analyzer/toolchain/invocation.h"

namespace culens {

/// How a unit was compiled, kept with its run so that `tune` can do it again.
struct Recipe {
  CompileCommand command;
  std::vector<Arch> archs;

  [[nodiscard]] std::string serialize() const;
  [[nodiscard]] static Recipe deserialize(std::string_view bytes);
};

} // namespace culens
