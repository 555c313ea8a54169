#include "analyzer/stored/stored_code.h"

#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/cubin.h"
#include "analyzer/formats/cubin_code.h"
#include "analyzer/formats/listing.h"
#include "analyzer/formats/sass.h"
#include "analyzer/support/error.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/nvdisasm.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t artifacts_kept = 8;

/// The unit's own where it has one, since addresses in linked code move with every other unit.
const OptionalText& cubinOf(const KernelResult& result) {
  return result.target().cubin ? result.target().cubin : result.target().linked_cubin;
}

/// The kernel's own section and, under -rdc, those of its callees.
std::vector<std::string_view> sectionsOf(const KernelResult& result,
                                         const std::map<std::string_view, std::string_view>& sections) {
  if (!sections.contains(result.kernel->mangled))
    return {};
  std::vector<const DeviceFunction*> callees = result.callees;
  std::ranges::stable_sort(callees, {}, &DeviceFunction::name);
  std::vector<std::string_view> names{result.kernel->mangled};
  for (const DeviceFunction* callee : callees)
    if (sections.contains(callee->mangled))
      names.emplace_back(callee->mangled);
  return names;
}

} // namespace

/// A PTX file or a cubin.
struct StoredCode::Artifact {
  std::unique_ptr<const std::string> bytes; ///< The other members point into it.
  PtxModule module;
  std::map<std::string_view, std::string_view> sections;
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
    } else {
      loaded.sections = codeSectionsOf(*loaded.bytes);
    }
    return loaded;
  });
}

OptionalText StoredCode::machineCodeDigest(const KernelResult& result) {
  const Artifact& cubin = artifact(cubinOf(result), false);
  OptionalText digest;
  for (const std::string_view name : sectionsOf(result, cubin.sections))
    digest = digest.value_or("") + digestOf(cubin.sections.at(name));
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
  if (cubin.sections.empty())
    return code;
  const auto nvdisasm = findNvdisasm(results.front()->unit->facts->outcome.compiler);
  if (!nvdisasm) {
    failure_ = "nvdisasm is not installed; `culens doctor` says how to get it";
    return code;
  }
  try {
    const Cubin symbols = parseCubin(*cubin.bytes);
    std::set<std::int64_t> wanted;
    for (const KernelResult* result : results)
      for (const std::string_view name : sectionsOf(*result, cubin.sections))
        if (const auto function = symbols.functions.find(name); function != symbols.functions.end())
          wanted.insert(function->second.symbol_index);
    const TemporaryFolder folder;
    writeFile(folder.path() / "kernels.cubin", *cubin.bytes);
    const std::string listing =
        disassemble(*nvdisasm, folder.path() / "kernels.cubin", {wanted.begin(), wanted.end()}, SassDetail::lines);
    auto listed = splitSassSections(listing);
    FileNamer namer(root_, root_);
    for (std::size_t index = 0; index < results.size(); ++index) {
      for (const std::string_view name : sectionsOf(*results[index], cubin.sections))
        std::ranges::move(parseSass(listed[name]), std::back_inserter(code[index]));
      namer.rename(code[index]);
    }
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
