#pragma once

// How several instantiations' figures read in a few words.

#include "lsp/state/file_view.h"

namespace culens::lsp {

/// The least and the greatest of some figures.
class Spread {
public:
  void add(Figure figure);
  [[nodiscard]] Figure most() const { return most_; }
  /// "64", "32–128", or a dash.
  [[nodiscard]] std::string text() const;

private:
  Figure least_;
  Figure most_;
};

struct ArchSummary {
  std::string arch;
  int instantiations = 0;
  int spilling = 0;
  int failing = 0; ///< Cannot launch.
  Spread registers;
  Spread spills;
  Spread shared;
  Spread percent;
  Spread block;
  bool assumed = false; ///< Some occupancy is for a block size that is only assumed.

  /// "25–50%".
  [[nodiscard]] std::string occupancyText() const;
};

/// In the order of the architectures. PTX targets, which have no figures, are left out unless there are no others.
[[nodiscard]] std::vector<ArchSummary> summarize(const std::vector<Row>& rows);
[[nodiscard]] std::size_t countInstantiations(const std::vector<Row>& rows);
/// "stale", "preview", "before the device link" and the like; empty if all figures are final.
[[nodiscard]] std::string caveatOf(const std::vector<Row>& rows);
/// "<float, 128>", or the whole name where that does not tell the site's rows apart.
[[nodiscard]] std::string instantiationText(const Kernel& kernel, bool with_family);
/// The same, from its short name where it has one: "<kHeadDim=128>", or the user's alias.
[[nodiscard]] std::string instantiationText(const KernelResult& result, bool with_family);

} // namespace culens::lsp
