#include "analyzer/compare/code_diff.h"
#include "analyzer/compare/pairs.h"
#include "analyzer/support/sequence_diff.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <future>

namespace culens {
namespace {

/// A disassembly is held in memory, at some hundred times its code.
constexpr std::int64_t code_bytes_per_batch = 1 << 20;

/// Nearly all pairs are settled here, without a disassembler.
std::optional<CodeClass> classifyByBytes(const KernelResult& base, const KernelResult& head, CodeSource& base_code,
                                         CodeSource& head_code, bool& needs_listing) {
  const Target& before = base.target();
  const Target& after = head.target();
  if (before.cubin && before.cubin == after.cubin && base.kernel->mangled == head.kernel->mangled)
    return CodeClass::identical;
  const Figure old_bytes = base.kernel->code_bytes;
  if (old_bytes && head.kernel->code_bytes && old_bytes != head.kernel->code_bytes)
    return CodeClass::changed;
  if (!base.kernel->registers && !head.kernel->registers) {
    const Code old = base_code.ptx(base);
    const Code now = head_code.ptx(head);
    return old.empty() || now.empty() ? std::nullopt : std::optional(classifyCode(old, now));
  }
  const OptionalText old = base_code.machineCodeDigest(base);
  const OptionalText now = old ? head_code.machineCodeDigest(head) : std::nullopt;
  if (!now)
    return std::nullopt;
  needs_listing = old != now;
  return needs_listing ? CodeClass::changed : CodeClass::identical;
}

void classifyByListing(std::span<KernelChange* const> changes, CodeSource& base_code, CodeSource& head_code) {
  std::vector<const KernelResult*> base;
  std::vector<const KernelResult*> head;
  for (const KernelChange* change : changes) {
    base.push_back(change->base);
    head.push_back(change->head);
  }
  auto reading = std::async(std::launch::async, [&] { return base_code.sass(base); });
  const std::vector<Code> after = head_code.sass(head);
  const std::vector<Code> before = reading.get();
  for (std::size_t index = 0; index < changes.size(); ++index)
    // The bytes differ, so the same listing means other labels or scheduling hints.
    if (!before[index].empty() && !after[index].empty())
      changes[index]->code = std::max(classifyCode(before[index], after[index]), CodeClass::renumbered);
}

/// For each line of the head, the base's line that it was, or 0. Both count from 1.
std::vector<std::int64_t> formerLines(std::string_view base, std::string_view head) {
  std::vector<std::int64_t> former{0};
  std::int64_t in_base = 0;
  for (const Edit edit : diffSequences(splitLines(base), splitLines(head))) {
    in_base += edit != Edit::added ? 1 : 0;
    if (edit != Edit::removed)
      former.push_back(edit == Edit::same ? in_base : 0);
  }
  return former;
}

} // namespace

void classifyChanges(std::vector<KernelChange>& changes, CodeSource& base_code, CodeSource& head_code) {
  std::map<std::pair<const Target*, const Target*>, std::vector<KernelChange*>> by_targets;
  for (KernelChange& change : changes)
    if (change.base != nullptr && change.head != nullptr && !change.gap)
      by_targets[{&change.base->target(), &change.head->target()}].push_back(&change);

  for (const auto& entry : by_targets) {
    std::vector<KernelChange*> batch;
    std::int64_t bytes = 0;
    for (KernelChange* change : entry.second) {
      bool needs_listing = false;
      change->code = classifyByBytes(*change->base, *change->head, base_code, head_code, needs_listing);
      if (needs_listing) {
        batch.push_back(change);
        bytes += change->head->kernel->code_bytes.value_or(0);
      }
      if (!batch.empty() && (bytes >= code_bytes_per_batch || change == entry.second.back())) {
        classifyByListing(batch, base_code, head_code);
        batch.clear();
        bytes = 0;
      }
    }
  }
}

std::vector<SpillLine> gainedSpillLines(const KernelChange& change, CodeSource& base_code, CodeSource& head_code) {
  const auto is_spill = [](const Evidence* evidence) {
    return evidence->kind == EvidenceKind::spill && evidence->file && evidence->line;
  };
  std::vector<const Evidence*> earlier;
  if (change.base != nullptr)
    std::ranges::copy_if(change.base->evidence, std::back_inserter(earlier), is_spill);

  std::map<std::string, std::vector<std::int64_t>> former_by_file;
  const auto former_place = [&](const std::string& file, std::int64_t line) {
    const std::string old_file =
        file == change.head->kernel->file ? change.base->kernel->file.value_or(file) : file;
    const auto [entry, is_new] = former_by_file.try_emplace(file);
    if (is_new)
      if (const OptionalText old = base_code.source(*change.base->unit, old_file),
          now = head_code.source(*change.head->unit, file);
          old && now)
        entry->second = formerLines(*old, *now);
    if (line >= 0 && line < std::ssize(entry->second))
      return std::pair(old_file, entry->second[static_cast<std::size_t>(line)]);
    // Without the text, lines are taken to have moved with the kernel.
    const std::int64_t shift = change.head->kernel->line.value_or(0) - change.base->kernel->line.value_or(0);
    return std::pair(old_file, file == change.head->kernel->file ? line - shift : line);
  };

  std::vector<SpillLine> lines;
  for (const Evidence* evidence : change.head->evidence) {
    if (!is_spill(evidence))
      continue;
    SpillLine line{*evidence->file, *evidence->line, 0, evidence->instructions, evidence->loop_depth};
    for (const Evidence* old : earlier)
      if (std::pair(*old->file, *old->line) == former_place(line.file, line.line))
        line.base_instructions += old->instructions;
    if (line.head_instructions > line.base_instructions)
      lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(), [](const SpillLine& line) {
    return std::pair(line.loop_depth, line.head_instructions - line.base_instructions);
  });
  return lines;
}

} // namespace culens
