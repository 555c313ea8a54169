#pragma once

#include "analyzer/git/past_checkout.h"
#include "analyzer/project/unit_selection.h"

#include <map>

namespace culens {

/// Turns today's compile commands on a past checkout. What git tracks is taken from there; a build folder, with
/// its generated headers, stays today's.
class PastCommands {
public:
  PastCommands(const PastCheckout& checkout, std::vector<UnitRequest> units);

  /// Without a checkout: those whose file, or a submodule around it, is in the commit.
  [[nodiscard]] std::vector<UnitName> unitsPossiblyIn(const std::string& commit) const;
  /// Of the units whose files the checkout has as it stands.
  [[nodiscard]] std::vector<UnitName> units();
  /// A compile_commands.json of those.
  [[nodiscard]] std::string database();

private:
  [[nodiscard]] fs::path moved(const fs::path& path);
  [[nodiscard]] std::vector<std::string> argumentsOf(const CompileCommand& command);

  const PastCheckout& checkout_;
  std::vector<UnitRequest> units_;
  std::map<fs::path, bool> tracked_;
};

} // namespace culens
