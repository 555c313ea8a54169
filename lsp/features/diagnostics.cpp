#include "lsp/features/diagnostics.h"

#include "analyzer/compare/name_parts.h"
#include "analyzer/findings/rules.h"
#include "analyzer/formats/preprocessed.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace culens::lsp {
namespace {

constexpr std::size_t max_related = 12;
constexpr std::size_t max_detail_lines = 12;
constexpr std::size_t max_problems_in_a_file = 500;

/// A line of a file as the user sees it.
struct Place {
  fs::path file;
  int line = 0;
  const Text* text = nullptr; ///< Null for a toolkit's header.

  /// Narrowed to the first of the words that stands on the line.
  [[nodiscard]] Range range(const std::vector<std::string_view>& words = {}) const {
    if (text == nullptr)
      return {{line, 0}, {line, 0}};
    for (const std::string_view word : words)
      if (const auto found = text->findWord(line, word))
        return text->rangeOf(*found);
    return text->rangeOfLine(line);
  }
};

/// One problem, with all the architectures and units that have it.
struct Merged {
  Problem problem;
  std::string detail;
  std::vector<std::string> archs;
  std::set<std::string> kernels;
  OptionalText arch_shown;
  Freshness freshness = Freshness::stale;
};

std::vector<std::string_view> quotedWords(std::string_view message) {
  std::vector<std::string_view> words;
  for (const char quote : {'"', '\''}) {
    const std::vector<std::string_view> parts = split(message, quote);
    for (std::size_t index = 1; index + 1 < parts.size(); index += 2)
      words.push_back(parts[index]);
  }
  return words;
}

/// The front end's "instantiation of ... at line 12 of FILE". The file is left out where it is the message's own.
std::vector<RelatedLocation> instantiationChain(const Diagnostic& message) {
  constexpr std::string_view marker = " at line ";
  std::vector<RelatedLocation> chain;
  for (const std::string_view line : splitLines(message.detail)) {
    const std::size_t at = line.rfind(marker);
    std::string_view rest = at != std::string_view::npos ? line.substr(at + marker.size()) : "";
    if (const auto number = consumeInteger(rest))
      chain.push_back({consumePrefix(rest, " of ") ? std::string(trim(rest)) : message.file.value_or(""), *number,
                       std::string(trim(line.substr(0, at)))});
  }
  return chain;
}

/// What stands under a message, without the copy of the source line and its caret.
std::string usefulDetail(const Diagnostic& message) {
  std::vector<std::string> kept;
  const std::vector<std::string_view> lines = splitLines(message.detail);
  const auto is_caret = [&](std::size_t index) {
    return index < lines.size() && contains(lines[index], "^") &&
           lines[index].find_first_not_of(" \t|^~") == std::string_view::npos;
  };
  for (std::size_t index = 0; index < lines.size() && kept.size() < max_detail_lines; ++index)
    if (!is_caret(index) && !is_caret(index + 1) && !contains(lines[index], " at line ") &&
        trim(lines[index]) != "detected during:")
      kept.emplace_back(trim(lines[index]));
  return join(kept, "\n");
}

/// What a header draws only because no unit includes it.
bool isForCompilingAlone(const Diagnostic& message) {
  constexpr const char* never_referenced = "177";
  return message.code == never_referenced || contains(message.message, "once in main file");
}

bool isPredicted(const Finding& finding) {
  return std::ranges::any_of(std::array{Rule::bank_conflict, Rule::uncoalesced_access, Rule::misaligned_access,
                                        Rule::shared_out_of_bounds},
                             [&](Rule rule) { return finding.rule == nameOf(rule); });
}

/// A fix that was tried says more than the rule's advice.
std::string remedyOf(const Finding& finding, const LiveResult& result) {
  for (const auto& [access, fix] : result.fixes)
    if (finding.rule == nameOf(Rule::bank_conflict) && access->file == finding.file &&
        access->line == finding.line)
      return fix.text;
  return finding.remedy;
}

class Collector {
public:
  Collector(const std::map<fs::path, const Text*>& open, Encoding encoding) : open_(open), encoding_(encoding) {}

  void add(const ShownUnit& unit) {
    unit_ = &unit;
    for (const LiveMessages& batch : unit.result->messages)
      for (const Diagnostic& message : batch.diagnostics)
        addMessage(batch, message);
    for (const Finding& finding : unit.result->assessment.findings)
      if (!isPredicted(finding))
        addFinding(finding);
    const ShownUnit predicted = unit.withPredictions();
    unit_ = &predicted;
    for (const Finding& finding : predicted.result->assessment.findings)
      if (isPredicted(finding))
        addFinding(finding);
    unit_ = nullptr;
  }

  ProblemsByFile finish() {
    ProblemsByFile problems;
    for (auto& [key, merged] : merged_) {
      std::vector<std::string> scope;
      if (!merged.archs.empty())
        scope.push_back(archsText(merged.archs));
      if (merged.kernels.size() > 1)
        scope.push_back(counted(std::ssize(merged.kernels), "kernel"));
      if (merged.arch_shown && scope.front() != merged.arch_shown)
        scope.push_back("figures for " + *merged.arch_shown);
      if (merged.freshness != Freshness::current)
        scope.emplace_back(nameOf(merged.freshness));
      merged.problem.message += (scope.empty() ? "" : " [" + join(scope, "; ") + "]") +
                                (merged.detail.empty() ? "" : "\n" + merged.detail);
      problems[std::get<fs::path>(key)].push_back(std::move(merged.problem));
    }
    for (auto& [file, list] : problems) {
      std::ranges::stable_sort(list, {}, &Problem::severity);
      list.resize(std::min(list.size(), max_problems_in_a_file));
    }
    return problems;
  }

private:
  Place placeOf(const SourceTexts& sources, const std::string& name, std::int64_t line) {
    Place place{unit_->result->setting->root / name,
                static_cast<int>(std::clamp<std::int64_t>(line, 1, INT32_MAX)) - 1};
    const auto source = sources.find(name);
    if (source == sources.end())
      return place;
    if (const auto document = open_.find(place.file); document != open_.end()) {
      place.text = document->second;
      place.line = place.text->linesFrom(source->second).forward(place.line + 1) - 1;
    } else {
      place.text = &closed_.try_emplace(source->second, source->second, encoding_).first->second;
    }
    return place;
  }

  /// A compiler spells paths from its own working folder, so they are matched to the sources by their ends.
  Place placeOfSpelled(const SourceTexts& sources, const RelatedLocation& spelled) {
    const std::string path = "/" + fs::path(spelled.file).lexically_normal().string();
    const auto source =
        std::ranges::find_if(sources, [&](const auto& entry) { return path.ends_with("/" + entry.first); });
    return placeOf(sources, source != sources.end() ? source->first : spelled.file, spelled.line);
  }

  /// Where the unit's own file leads to a place outside it.
  Place placeInUnit(const LiveMessages& batch, const std::vector<Place>& chain, const fs::path& header) {
    if (const auto own = std::ranges::find(chain, unit_->file, &Place::file); own != chain.end())
      return *own;
    Place place = placeOf(batch.sources, unit_->result->unit().name.file, 1);
    place.line = 0;
    for (int line = 0; place.text != nullptr && !header.empty() && line < place.text->lineCount(); ++line)
      if (contains(place.text->line(line), "include") && place.text->findWord(line, header.filename().string()))
        return {place.file, line, place.text};
    return place;
  }

  /// Null if the problem is not to be shown. The freshest copy speaks for all.
  Merged* merge(const Place& place, const std::string& identity, Freshness freshness, Merged candidate) {
    if (!open_.contains(place.file) && (place.text == nullptr || !open_.contains(unit_->file)))
      return nullptr;
    const auto [entry, is_new] = merged_.try_emplace({place.file, place.line, identity});
    Merged& merged = entry->second;
    if (is_new || freshness < merged.freshness) {
      merged.problem = std::move(candidate.problem);
      merged.detail = std::move(candidate.detail);
      merged.arch_shown = candidate.arch_shown;
      merged.freshness = freshness;
    }
    std::ranges::move(candidate.archs, std::back_inserter(merged.archs));
    return &merged;
  }

  void addMessage(const LiveMessages& batch, const Diagnostic& message) {
    if (unit_->file.extension() == ".cuh" && isForCompilingAlone(message))
      return;
    const Freshness freshness = batch.stale || !unit_->current ? Freshness::stale : Freshness::current;

    Merged merged{{.severity = message.severity,
                   .source = message.phase == Phase::cicc ? "nvcc" : std::string(nameOf(message.phase)),
                   .code = message.code,
                   .message = message.message},
                  usefulDetail(message)};
    if (message.arch)
      merged.archs = {*message.arch};
    std::vector<Place> chain;
    for (const RelatedLocation& link : instantiationChain(message))
      if (const Place place = placeOfSpelled(batch.sources, link);
          place.text != nullptr && chain.size() < max_related)
        merged.problem.related.push_back({place.file, chain.emplace_back(place).range(), link.message});

    const Place place = message.file ? placeOf(batch.sources, *message.file, message.line.value_or(1)) : Place();
    if (message.file) {
      merged.problem.range = place.range(quotedWords(message.message));
      if (message.message.ends_with("No such file or directory"))
        merged.problem.range = place.range({split(message.message, ':').front()});
      merge(place, message.message, freshness, merged);
    }
    // What stops the compile has to be seen wherever the user is.
    const bool is_elsewhere = place.file != unit_->file && message.severity == Severity::error;
    if (!message.file || is_elsewhere)
      addEcho(placeInUnit(batch, chain, place.file), place, freshness, std::move(merged));
  }

  void addEcho(const Place& in_unit, const Place& origin, Freshness freshness, Merged merged) {
    if (!origin.file.empty()) {
      merged.problem.related.insert(merged.problem.related.begin(),
                                    {origin.file, merged.problem.range, "the error is here"});
      merged.problem.message =
          fmt::format("in {}:{}: {}", origin.file.filename().string(), origin.line + 1, merged.problem.message);
    }
    merged.problem.range = in_unit.range();
    const std::string identity = merged.problem.message;
    if (merge(in_unit, identity, freshness, merged) != nullptr || open_.contains(origin.file) ||
        merged.problem.severity != Severity::error)
      return;
    // The unit is compiled for the sake of a header.
    merged.problem.range = {};
    merged.problem.message =
        fmt::format("{} does not compile: {}", unit_->result->unit().name.display(), identity);
    for (const auto& source : unit_->result->sources)
      if (const fs::path file = unit_->result->setting->root / source.first; open_.contains(file))
        merge({file}, merged.problem.message, freshness, merged);
  }

  /// By a comment that was typed since the compile.
  bool isSilenced(const Place& place, const std::string& rule) {
    const auto [comments, is_new] = comments_.try_emplace(place.text);
    if (is_new && place.text != nullptr)
      comments->second = findSuppressions("", *place.text->content());
    return std::ranges::any_of(comments->second, [&](const Suppression& comment) {
      return (comment.rule == "*" || comment.rule == rule) && comment.first_line <= place.line + 1 &&
             place.line < comment.last_line;
    });
  }

  void addFinding(const Finding& finding) {
    const LiveResult& result = *unit_->result;
    const auto worst = std::ranges::find_if(result.assessment.kernels, [&](const KernelResult& kernel) {
      return kernel.kernel->id == finding.kernel && kernel.kernel->arch == finding.arch;
    });
    if (worst == result.assessment.kernels.end() || !result.sources.contains(finding.file))
      return;
    const Place place = placeOf(result.sources, finding.file, finding.line.value_or(1));
    const Site site = siteOf(*worst);
    if (isSilenced(place, finding.rule) ||
        isSilenced(placeOf(result.sources, site.file, site.line.value_or(1)), finding.rule))
      return;
    Merged candidate{.problem = {place.range({ownNameOf(*worst->kernel)}),
                                 finding.severity,
                                 "culens",
                                 finding.rule,
                                 finding.message,
                                 {},
                                 true},
                     .detail = remedyOf(finding, result),
                     .archs = finding.archs,
                     .arch_shown = finding.arch};
    for (const RelatedLocation& related :
         std::span(finding.related).first(std::min(finding.related.size(), max_related))) {
      const Place other = placeOf(result.sources, related.file, related.line);
      candidate.problem.related.push_back({other.file, other.range(), related.message});
    }
    const std::string identity = finding.rule + " " + worst->kernel->family;
    if (Merged* merged = merge(place, identity, unit_->freshnessOf(*worst), std::move(candidate)))
      merged->kernels.insert(finding.kernels.begin(), finding.kernels.end());
  }

  const std::map<fs::path, const Text*>& open_;
  Encoding encoding_;
  const ShownUnit* unit_ = nullptr;
  std::map<Overlay::Text, Text> closed_;
  std::map<const Text*, std::vector<Suppression>> comments_;
  std::map<std::tuple<fs::path, int, std::string>, Merged> merged_;
};

} // namespace

ProblemsByFile collectProblems(const std::vector<ShownUnit>& units, const std::map<fs::path, const Text*>& open,
                               Encoding encoding) {
  Collector collector(open, encoding);
  for (const ShownUnit& unit : units)
    collector.add(unit);
  return collector.finish();
}

} // namespace culens::lsp
