#include "analyzer/report/text/listing_text.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

void writeSassNote(Page& page, const Listing& listing) {
  if (listing.sass_note)
    page.paragraph({"No SASS: " + *listing.sass_note, Tone::warning});
}

void writeOrigin(Page& page, const std::vector<SourceLine>& origin, const std::vector<LineCost>& lines) {
  std::vector<std::string> chain;
  std::string text;
  for (const SourceLine& link : origin) {
    chain.push_back(
        placeText(link.file.starts_with('/') ? link.file.substr(link.file.rfind('/') + 1) : link.file, link.line));
    const auto known = std::ranges::find_if(
        lines, [&](const LineCost& line) { return line.line == link.line && line.file == link.file; });
    if (text.empty() && known != lines.end())
      text = trim(known->text);
  }
  page.line({{chain.empty() ? "(no line)" : join(chain, " ← "), Tone::notice}, "  ", {text, Tone::strong}});
}

void writeInstructions(Page& page, const std::vector<Instruction>& instructions,
                       const std::vector<LineCost>& lines) {
  const Instruction* previous = nullptr;
  for (const Instruction& instruction : instructions) {
    if (previous != nullptr && previous->function != instruction.function)
      page.heading(instruction.function + ":");
    if (previous == nullptr || previous->origin != instruction.origin)
      writeOrigin(page, instruction.origin, lines);
    const bool spills = instruction.spill != SpillRole::none;
    const std::string margin = instruction.address ? fmt::format("  {:04x} {:>4}  ", *instruction.address,
                                                                 figureText(instruction.live_registers))
                                                   : fmt::format("  {:>9}  ", instruction.ptx_line);
    page.line({{margin, Tone::faint},
               {instruction.text + (spills ? "  // spill" : ""), spills ? Tone::warning : Tone::plain}});
    previous = &instruction;
  }
}

void writeLoops(Page& page, const std::string& arch, const std::vector<LoopSummary>& loops) {
  constexpr std::size_t opcodes_in_a_row = 5;
  if (loops.empty())
    return;
  std::vector<Row> rows;
  rows.reserve(loops.size());
  for (const LoopSummary& loop : loops)
    rows.push_back({loop.file ? placeText(loop.file, loop.line) : fmt::format("address {:04x}", loop.address),
                    figureText(loop.depth), figureText(loop.instructions), loopText(loop, opcodes_in_a_row)});
  page.heading(fmt::format("One iteration of each loop on {}, without the loops inside it", arch));
  page.table({{"Loop", Column::Kind::word}, {"Depth"}, {"SASS"}, {"Mix", Column::Kind::name}}, rows);
}

} // namespace

void writeLineCosts(Page& page, const std::string& arch, const Listing& listing) {
  const auto spills = [](Figure count) { return count == 0 ? Span() : Span(figureText(count), Tone::warning); };
  for (auto next = listing.lines.begin(); next != listing.lines.end();) {
    const std::string& file = next->file;
    std::vector<Row> rows;
    for (; next != listing.lines.end() && next->file == file; ++next)
      rows.push_back({figureText(next->line), figureText(next->ptx_instructions),
                      figureText(next->sass_instructions), spills(next->spill_stores), spills(next->spill_loads),
                      figureText(next->live_registers), next->loop_depth > 0 ? figureText(next->loop_depth) : "",
                      next->text});
    page.heading(fmt::format("Instructions by line of {} on {}", file, arch));
    page.table({{"Line"},
                {"PTX"},
                {"SASS"},
                {"Spill st"},
                {"Spill ld"},
                {"Live regs"},
                {"Loops"},
                {"Source", Column::Kind::name}},
               rows);
  }
  std::vector<std::string> mix;
  mix.reserve(listing.mix.size());
  for (const MixEntry& entry : listing.mix)
    mix.push_back(fmt::format("{} {}", entry.instructions, entry.category));
  page.gap();
  if (!mix.empty())
    page.paragraph(
        fmt::format("{} on {}: {}.", counted(std::ssize(listing.sass), "instruction"), arch, join(mix, ", ")));
  writeLoops(page, arch, listing.loops);
  writeSassNote(page, listing);
}

void writeCode(Page& page, const std::string& arch, const Listing& listing) {
  page.heading(fmt::format("PTX for {} (line in the PTX file, instruction)", arch));
  page.preformatted([&](Page& plain) { writeInstructions(plain, listing.ptx, listing.lines); });
  page.heading(fmt::format("SASS for {} (address, live registers, instruction)", arch));
  page.preformatted([&](Page& plain) { writeInstructions(plain, listing.sass, listing.lines); });
  writeSassNote(page, listing);
}

} // namespace culens
