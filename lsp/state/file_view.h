#pragma once

// The results of a file's units, laid over its text as it is now. Lines start at 0 here, as in the protocol.

#include "analyzer/live/live_result.h"
#include "lsp/state/document.h"

namespace culens::lsp {

struct ShownUnit {
  fs::path file;
  std::shared_ptr<const LiveResult> result;
  std::shared_ptr<const LiveResult> recorded; ///< May be null.
  bool current = false;                       ///< False if the sources have changed since.
  bool trusted = false;
  std::shared_ptr<const LiveResult> predicted; ///< May be null. It lags behind `result`.
  bool predicted_is_current = false;

  /// The same unit, with the result that has its newest predictions.
  [[nodiscard]] ShownUnit withPredictions() const {
    return predicted ? ShownUnit{file, predicted, recorded, predicted_is_current, trusted} : *this;
  }
  /// Of one of the result's kernels.
  [[nodiscard]] Freshness freshnessOf(const KernelResult& kernel) const;
};

/// One instantiation on one architecture.
struct Row {
  const ShownUnit* unit = nullptr;
  const KernelResult* result = nullptr;
  const Launch* launch = nullptr; ///< At a launch: that one.

  [[nodiscard]] const Kernel& kernel() const { return *result->kernel; }
  [[nodiscard]] Freshness freshness() const { return unit->freshnessOf(*result); }
  [[nodiscard]] std::optional<Occupancy> occupancy() const;
  /// The compile that has its code; null for another unit's kernel, and where it may not be disassembled.
  [[nodiscard]] std::shared_ptr<const LivePiece> piece() const;
};

/// A place in the file that stands for kernels.
struct KernelSite {
  /// `use` is the line that brings in a library's kernels.
  enum class Kind : std::uint8_t { definition, launch, use };
  Kind kind{};
  Range name; ///< The kernel's name, or the line where that is not written out.
  int last_line = 0;
  std::vector<Row> rows; ///< Worst first. Never empty.

  /// The worst of the rows that have this instantiation and architecture, as far as any has.
  [[nodiscard]] const Row& choose(const OptionalText& kernel, const OptionalText& arch) const;
};

class FileView {
public:
  FileView(fs::path path, const Text& content, std::vector<ShownUnit> shown);
  FileView(const FileView&) = delete;
  FileView& operator=(const FileView&) = delete;

  /// The present line for one of a compile; absent if that is of another file.
  [[nodiscard]] std::optional<int> lineOf(const ShownUnit& unit, const SourceTexts& sources,
                                          const std::string& name, std::int64_t line) const;
  /// The other way; absent if the line is new, or the compile did not read this file.
  [[nodiscard]] std::optional<SourceLine> compiledLine(const ShownUnit& unit, const SourceTexts& sources,
                                                       int line) const;

  [[nodiscard]] const KernelSite* siteNamedAt(Position position) const;
  /// The kernel whose definition holds the line, or else one that the line launches.
  [[nodiscard]] const KernelSite* siteAround(int line) const;

  const fs::path file;
  const Text& text;
  const std::vector<ShownUnit> units;
  std::vector<KernelSite> sites; ///< In the order of the file.

private:
  struct Gathered;
  void gather(const ShownUnit& unit, Gathered& gathered) const;
};

} // namespace culens::lsp
