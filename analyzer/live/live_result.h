#pragma once

// What is known of a unit while it is being edited. It is put together from compiles of different ages, and says
// of each part how far it can be trusted. None of it enters the history.

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"
#include "analyzer/model/settings.h"
#include "analyzer/model/tuning.h"
#include "analyzer/store/store.h"
#include "analyzer/support/overlay.h"

#include <set>

namespace culens {

/// `recorded`: from the history, of the same source but perhaps not the same flags or compiler.
enum class Freshness : std::uint8_t { current, preview, recorded, stale };
constexpr auto namesOf(Freshness /*tag*/) { return std::array{"current", "preview", "recorded", "stale"}; }

/// The user's files as they were compiled, by their names in results.
using SourceTexts = std::map<std::string, Overlay::Text>;

/// Whether the file is there and has this text, but for how its lines end.
[[nodiscard]] bool holdsSource(const fs::path& file, std::string_view text);

/// One compile of some of a unit's targets.
struct LivePiece {
  Run run; ///< Of that one unit.
  SourceTexts sources;
  std::shared_ptr<Store> store; ///< Has its PTX and cubins.

  [[nodiscard]] const UnitFacts& facts() const { return *run.units.front().facts; }
};

/// The machine code of a previewed kernel.
struct SliceCode {
  std::string name; ///< With the parameters that it has now.
  std::string symbol;
  Digest digest; ///< Of the cubin.
  std::shared_ptr<const std::string> cubin;
  std::shared_ptr<const SourceTexts> sources; ///< What its lines refer to.
};

/// What a result knows of a previewed kernel beside its figures.
struct PreviewDetail {
  SliceCode code;
  bool launch_may_differ = false; ///< The edit goes beyond device code, and the launches are the whole unit's.
};

struct LiveMessages {
  std::vector<Diagnostic> diagnostics;
  SourceTexts sources;
  bool stale = false;
};

/// What stays the same from one result of a unit to the next.
struct LiveSetting {
  fs::path root;
  Settings settings;
  /// From the history: other units' launches of this one's kernels, and their kernels that this one launches.
  std::vector<Unit> neighbours;
  /// From the history too: the units that this one is device-linked with, without their kernels.
  std::vector<Unit> link_partners;
  std::shared_ptr<Store> history; ///< Has their cubins.
};

struct LiveResult {
  std::shared_ptr<const LiveSetting> setting;
  Assessment assessment;                                ///< The unit comes first, and then its neighbours.
  std::vector<Freshness> freshness;                     ///< For each of the assessment's kernels.
  SourceTexts sources;                                  ///< What the assessment's lines refer to.
  std::vector<std::shared_ptr<const LivePiece>> pieces; ///< For each of the unit's targets.
  std::vector<LiveMessages> messages;
  std::map<std::pair<int, std::string>, PreviewDetail> previews; ///< By target and id.
  /// By architecture and id: the instantiation that the last edit has turned into this one.
  std::map<std::pair<std::string, std::string>, Kernel> replaced;
  ConflictFixes fixes; ///< Their places are in `sources`.

  [[nodiscard]] const Unit& unit() const { return assessment.run->units.front(); }
  /// Null unless the kernel's figures are a preview.
  [[nodiscard]] const PreviewDetail* previewOf(const Kernel& kernel) const {
    const auto found = previews.find({kernel.target, kernel.id});
    return found != previews.end() ? &found->second : nullptr;
  }
  /// Null unless paddings were tried for this access of one of its predictions.
  [[nodiscard]] const ConflictFix* fixOf(const Access& access) const {
    const auto found = fixes.find(&access);
    return found != fixes.end() ? &found->second : nullptr;
  }
  [[nodiscard]] bool failed() const { return unit().facts->outcome.status != Status::ok; }
  /// Whether its sources are what the files hold, seen through these texts.
  [[nodiscard]] bool isOf(const Overlay::Texts& buffers) const;
  /// Its sources, to be shown to a compiler whatever the files hold by now.
  [[nodiscard]] std::shared_ptr<const Overlay> sourcesAsOverlay() const;
  /// One of its kernels at just this launch, as opposed to the worst.
  [[nodiscard]] std::optional<Occupancy> occupancyAt(const KernelResult& kernel, const Launch& launch) const;
};

/// Fills in the assessment of a result that has all else, with the freshness of the unit's own kernels.
[[nodiscard]] std::shared_ptr<const LiveResult> assessLive(LiveResult result, const RunInfo& info, Unit unit);

/// A whole compile, as far as it has got.
struct LiveProgress {
  std::shared_ptr<const LiveSetting> setting;
  std::vector<std::shared_ptr<const LivePiece>> pieces; ///< Never empty.
  std::set<int> pending;                                ///< The numbers of the architectures still to come.
  /// Adds what Clang read. Null until it has.
  std::function<void(UnitFacts&)> add_source_facts;
};

/// The new pieces. What is still to come, or has failed, is taken from `previous`, which may be null, and moved to
/// the new lines. It is marked stale unless `previous` is of the same text.
[[nodiscard]] std::shared_ptr<const LiveResult> combine(const LiveProgress& progress, const LiveResult* previous,
                                                        bool same_text);

/// The code of one of a piece's kernels, with the piece's lines.
[[nodiscard]] Listing listLive(const LivePiece& piece, const std::string& kernel, const std::string& arch);

} // namespace culens
