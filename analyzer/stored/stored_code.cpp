#include "analyzer/stored/stored_code.h"

#include "analyzer/extract/kernel_code.h"
#include "analyzer/sass/summaries.h"
#include "analyzer/support/error.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t artifacts_kept = 8;

/// The unit's own where it has one, since addresses in linked code move with every other unit.
const OptionalText& cubinOf(const KernelResult& result) {
  return result.target().cubin ? result.target().cubin : result.target().linked_cubin;
}

} // namespace

/// A PTX file or a cubin.
struct StoredCode::Artifact {
  std::unique_ptr<const std::string> bytes; ///< The other members point into it.
  PtxModule module;
  KernelImages images;
};

StoredCode::StoredCode(Store* store, const Run& run)
    : store_(store), root_(run.info.root),
      recent_(artifacts_kept, [](const Artifact&) { return std::size_t{1}; }) {}
StoredCode::~StoredCode() = default;

OptionalText StoredCode::load(const OptionalText& digest) {
  if (!digest || store_ == nullptr) {
    failure_ =
        digest ? "it is in the database that made the run; name that with --db" : "the run does not have it";
    return std::nullopt;
  }
  try {
    return store_->loadBlob(*digest);
  } catch (const Error& failure) {
    failure_ = failure.what();
    return std::nullopt;
  }
}

const StoredCode::Artifact& StoredCode::artifact(const OptionalText& digest, bool is_ptx) {
  return *recent_.get(digest.value_or(""), [&] {
    Artifact loaded{std::make_unique<const std::string>(load(digest).value_or(""))};
    if (is_ptx) {
      loaded.module = parsePtxModule(*loaded.bytes);
      FileNamer(root_, root_).rename(loaded.module);
    } else if (!loaded.bytes->empty()) {
      loaded.images = readKernelImages(*loaded.bytes);
    }
    return loaded;
  });
}

OptionalText StoredCode::machineCodeDigest(const KernelResult& result) {
  const Artifact& cubin = artifact(cubinOf(result), false);
  OptionalText digest;
  for (const std::string_view name : sectionsReachedFrom(cubin.images, result.kernel->mangled))
    digest = digest.value_or("") + digestOf(cubin.images.at(name).code);
  return digest;
}

Code StoredCode::ptx(const KernelResult& result) {
  const PtxModule& module = artifact(result.target().ptx, true).module;
  const PtxFunction* kernel = module.find(result.kernel->mangled);
  return kernel != nullptr ? listPtx(module, *kernel) : Code();
}

void StoredCode::visitPtx(const KernelResult& result, const InstructionVisitor& visit) {
  const PtxModule& module = artifact(result.target().ptx, true).module;
  if (const PtxFunction* kernel = module.find(result.kernel->mangled))
    for (const PtxFunction* function : reachableFunctions(module, *kernel))
      for (const PtxInstruction& instruction : parsePtxBody(*function, PtxDetail::instructions).instructions)
        visit(instruction.opcode, instruction.text);
}

std::vector<Code> StoredCode::sass(const std::vector<const KernelResult*>& results) {
  std::vector<Code> code(results.size());
  const Artifact& cubin = artifact(cubinOf(*results.front()), false);
  if (cubin.images.empty())
    return code;
  std::vector<std::string_view> symbols;
  symbols.reserve(results.size());
  for (const KernelResult* result : results)
    symbols.emplace_back(result->kernel->mangled);
  try {
    CubinCode(*cubin.bytes, disassemblerFor(results.front()->unit->facts->outcome.compiler),
              FileNamer(root_, root_))
        .forEach(symbols,
                 [&](std::size_t index, const sass::Code& typed) { code[index] = sass::listingOf(typed); });
  } catch (const Error& failure) {
    failure_ = failure.what();
  }
  return code;
}

OptionalText StoredCode::source(const Unit& unit, const std::string& file) {
  const auto found = std::ranges::find(unit.facts->sources, file, &SourceFile::file);
  return found != unit.facts->sources.end() ? load(found->text) : std::nullopt;
}

} // namespace culens
