#pragma once

// What is known of a unit while it is being edited. It is put together from compiles of different ages, and says
// of each part how far it can be trusted. None of it enters the history.

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"
#include "analyzer/model/settings.h"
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
};

struct LiveResult {
  std::shared_ptr<const LiveSetting> setting;
  Assessment assessment;                                ///< The unit comes first, and then its neighbours.
  std::vector<Freshness> freshness;                     ///< For each of the assessment's kernels.
  SourceTexts sources;                                  ///< What the assessment's lines refer to.
  std::vector<std::shared_ptr<const LivePiece>> pieces; ///< For each of the unit's targets.
  std::vector<LiveMessages> messages;

  [[nodiscard]] const Unit& unit() const { return assessment.run->units.front(); }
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
