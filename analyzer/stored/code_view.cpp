#include "analyzer/stored/code_view.h"

#include "analyzer/extract/kernel_code.h"
#include "analyzer/sass/spills.h"
#include "analyzer/sass/summaries.h"
#include "analyzer/support/error.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_plan.h"

#include <algorithm>

namespace culens {
namespace {

std::string loadStored(Store& store, const OptionalText& digest, std::string_view what, const Unit& unit,
                       const Target& target) {
  if (!digest && target.packed_bytes)
    throw Error("no {} of {} is stored for {}; `culens inspect --keep-code` stores what the file holds", what,
                unit.name.display(), target.arch);
  if (!digest)
    throw Error("{} has no {} for {}: {}", unit.name.display(), what, target.arch,
                target.note.value_or("its compile makes none"));
  return store.loadBlob(*digest);
}

/// The unit's own code where it has any, since that is what its PTX became.
CubinCode machineCodeOf(Store& store, const Unit& unit, const Target& target, const fs::path& root) {
  std::string bytes =
      loadStored(store, target.cubin ? target.cubin : target.linked_cubin, "machine code", unit, target);
  return {std::move(bytes), disassemblerFor(unit.facts->outcome.compiler), FileNamer(root, root)};
}

std::string withoutOtherKernels(std::string_view ptx, std::string_view kernel) {
  std::string kept;
  const char* copied_to = ptx.begin();
  for (const PtxFunction& function : parsePtxModule(ptx).functions)
    if (function.is_kernel && function.name != kernel) {
      kept.append(copied_to, function.text.begin());
      copied_to = function.text.end();
    }
  return kept.append(copied_to, ptx.end());
}

void addLineTexts(Store& store, const Unit& unit, std::vector<LineCost>& lines) {
  for (auto next = lines.begin(); next != lines.end();) {
    const std::string file = next->file;
    const std::string text = sourceText(store, unit, file).value_or("");
    const std::vector<std::string_view> source = splitLines(withoutByteOrderMark(text));
    for (; next != lines.end() && next->file == file; ++next)
      if (static_cast<std::size_t>(next->line) <= source.size())
        next->text = source[static_cast<std::size_t>(next->line) - 1];
  }
}

} // namespace

OptionalText sourceText(Store& store, const Unit& unit, const std::string& file) {
  const auto source = std::ranges::find(unit.facts->sources, file, &SourceFile::file);
  return source != unit.facts->sources.end() ? OptionalText(store.loadBlob(source->text)) : std::nullopt;
}

Listing listKernel(Store& store, const Run& run, const KernelResult& result, bool unfold) {
  const Unit& unit = *result.unit;
  const Target& target = result.target();
  Listing listing;
  // A cubin that was inspected, or that a link compiled, may have no PTX beside it.
  if (target.ptx || (!target.cubin && !target.linked_cubin)) {
    const std::string ptx = loadStored(store, target.ptx, "code", unit, target);
    PtxModule module = parsePtxModule(ptx);
    FileNamer(run.info.root, run.info.root).rename(module);
    const PtxFunction* kernel = module.find(result.kernel->mangled);
    if (kernel == nullptr)
      throw Error("the stored PTX of {} does not hold {}", unit.name.display(), result.kernel->name);
    listing.ptx = listPtx(module, *kernel);
  }
  const LineFolding folding(*result.kernel, userFilesOf(unit), unfold);
  try {
    sass::Code code = machineCodeOf(store, unit, target, run.info.root).withLiveRegisters(result.kernel->mangled);
    completeOrigins(code, listing.ptx);
    if (target.ptx)
      sass::markSpills(code, listing.ptx);
    listing.sass = sass::listingOf(code);
    listing.mix = sass::instructionMix(code);
    listing.loops = summarizeLoops(code, folding);
  } catch (const Error& failure) {
    listing.sass_note = failure.what();
  }
  listing.lines = costByLine(listing, folding);
  addLineTexts(store, unit, listing.lines);
  return listing;
}

std::string loadArtifact(Store& store, Artifact kind, const Unit& unit, const Target& target,
                         const Kernel* kernel) {
  switch (kind) {
  case Artifact::ptx: {
    const std::string ptx = loadStored(store, target.ptx, "PTX", unit, target);
    return kernel != nullptr ? withoutOtherKernels(ptx, kernel->mangled) : ptx;
  }
  case Artifact::sass:
    return machineCodeOf(store, unit, target, "/")
        .text(kernel != nullptr ? std::vector<std::string_view>{kernel->mangled}
                                : std::vector<std::string_view>());
  case Artifact::cubin:
    return loadStored(store, target.linked_cubin ? target.linked_cubin : target.cubin, "cubin", unit, target);
  case Artifact::fatbin: return loadStored(store, unit.facts->outcome.fatbin, "fatbin", unit, target);
  case Artifact::ir: break;
  }
  throw Error("only Clang gives out its LLVM IR; analyze with `--compiler clang++`, or take `--what ptx`");
}

std::string optimizedIr(Store& store, const Unit& unit, const Target& target) {
  const auto step = std::ranges::find_if(unit.facts->steps, [&](const Step& candidate) {
    return candidate.phase == Phase::llvm && candidate.arch == target.arch;
  });
  if (!target.ir || step == unit.facts->steps.end())
    return loadArtifact(store, Artifact::ir, unit, target, nullptr);
  const TemporaryFolder folder;
  std::vector<std::string> words = splitStep(step->command);
  for (std::string& word : words)
    word = word == "-S" ? "-emit-llvm" : replaceAll(word, "$JOB", folder.path().string());
  writeFile(words.back(), store.loadBlob(*target.ir));
  const ProcessResult result = runProcess({.arguments = words});
  if (!result.succeeded())
    throw Error("{} {}; it is needed to print the IR", words.front(), result.describeEnding());
  return readFile(argumentValue(words, "-o").value_or(""));
}

} // namespace culens
