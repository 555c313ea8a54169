#include "analyzer/extract/triton_kernel.h"

#include "analyzer/extract/kernel_code.h"
#include "analyzer/extract/kernel_ids.h"
#include "analyzer/formats/code_patterns.h"
#include "analyzer/sass/spills.h"
#include "analyzer/sass/summaries.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::int64_t warp_threads = 32;
/// Triton adds up to so many pointers to scratch memory after the kernel's own parameters.
constexpr std::size_t most_added_parameters = 2;

/// As ptxas counts them: the bytes of each spilling instruction, once.
void countSpills(const sass::Code& code, Kernel& kernel) {
  kernel.spill_stores = kernel.spill_loads = 0;
  for (const sass::Instruction& instruction : code.instructions)
    if (instruction.spill != SpillRole::none)
      addTo(instruction.spill == SpillRole::store ? kernel.spill_stores : kernel.spill_loads,
            instruction.accessBytes());
}

void findSpills(std::string cubin, std::string_view ptx, const fs::path& root, Unit& unit) {
  UnitFacts& facts = unit.facts.edit();
  Kernel& kernel = facts.kernels.front();
  if (kernel.stack_bytes == 0) {
    kernel.spill_stores = kernel.spill_loads = 0;
    return;
  }
  PtxModule module = parsePtxModule(ptx);
  FileNamer(root, root).rename(module);
  const PtxFunction* function = module.find(kernel.mangled);
  try {
    if (function == nullptr)
      throw Error("its PTX is not beside it");
    CubinCode(std::move(cubin), disassemblerFor({}), FileNamer(root, root))
        .forEach({kernel.mangled}, [&](std::size_t, sass::Code code) {
          const std::vector<Instruction> listed = listPtx(module, *function);
          completeOrigins(code, listed);
          sass::markSpills(code, listed);
          countSpills(code, kernel);
          for (Evidence& evidence : findSpillLines(sass::listingOf(code), userFilesOf(unit))) {
            evidence.kernel = kernel.id;
            facts.evidence.push_back(std::move(evidence));
          }
        });
  } catch (const Error& failure) {
    facts.diagnostics.push_back({.severity = Severity::info,
                                 .phase = Phase::ptxas,
                                 .message = std::string("its spills are not known: ") + failure.what()});
  }
}

} // namespace

std::optional<TritonKernel> TritonKernel::beside(const fs::path& file) {
  TritonKernel kernel;
  kernel.file_ = file;
  auto metadata = file.extension() == ".cubin" || file.extension() == ".ptx"
                      ? parseTritonMetadata(kernel.textOf(".json"))
                      : std::nullopt;
  if (!metadata)
    return std::nullopt;
  kernel.metadata_ = std::move(*metadata);
  kernel.signature_ = parseTritonIr(kernel.textOf(".ttir"));

  const std::string ptx = kernel.textOf(".ptx");
  const PtxModule module = parsePtxModule(ptx);
  if (const PtxFunction* function = module.find(kernel.name())) {
    const PtxBody body = parsePtxBody(*function);
    if (const auto origin = originOf(module, body, body.locations.empty() ? -1 : 0); !origin.empty()) {
      kernel.python_files_ = {origin.back().file};
      kernel.line_ = origin.back().line;
    }
  }
  for (const auto& [number, name] : module.files)
    if (!contains(name, "/site-packages/") && !contains(name, "/dist-packages/") &&
        std::ranges::count(kernel.python_files_, name) == 0)
      kernel.python_files_.push_back(name);
  return kernel;
}

std::string TritonKernel::textOf(const char* extension) const {
  return isFile(fileWith(extension)) ? readFile(fileWith(extension)) : "";
}

std::vector<fs::path> TritonKernel::files() const {
  std::vector files{fileWith(".json")};
  if (isFile(fileWith(".ttir")))
    files.push_back(fileWith(".ttir"));
  return files;
}

std::string TritonKernel::variant(bool with_types) const {
  std::string text = signature_.tile.empty() ? "" : "tile=" + signature_.tile + ", ";
  text += fmt::format("warps={}", metadata_.warps);
  if (metadata_.stages)
    text += fmt::format(", stages={}", *metadata_.stages);
  if (metadata_.cluster_blocks > 1)
    text += fmt::format(", ctas={}", metadata_.cluster_blocks);
  return with_types && !signature_.element_types.empty() ? text + ", types=" + signature_.element_types : text;
}

void TritonKernel::addLaunch(std::string_view cubin, UnitFacts& facts) const {
  const auto kernel = std::ranges::find(facts.kernels, name(), &Kernel::mangled);
  if (kernel == facts.kernels.end())
    return;
  facts.launches.push_back({.kernel_name = kernel->name,
                            .file = kernel->file.value_or(fileWith(".json").filename()),
                            .line = static_cast<int>(kernel->line.value_or(1)),
                            .column = 1,
                            .block_x = metadata_.warps * warp_threads,
                            .block_y = 1,
                            .block_z = 1,
                            .dynamic_shared = metadata_.shared});
  // Triton's launcher raises the limit itself.
  facts.opt_ins.push_back({kernel->name, metadata_.shared});

  const std::vector<ParameterSlot> slots =
      cubin.empty() ? std::vector<ParameterSlot>() : readKernelImages(cubin)[name()].parameters;
  const auto& named = signature_.parameters;
  // A tensor descriptor becomes several parameters, and the names after it would be wrong.
  if (named.empty() || slots.size() < named.size() || slots.size() > named.size() + most_added_parameters ||
      std::ranges::any_of(named, [](const auto& parameter) { return parameter.second == ValueKind::opaque; }))
    return;
  for (Kernel& result : facts.kernels)
    if (result.mangled == name())
      result.signature = name();
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const auto [parameter, kind] =
        index < named.size() ? named[index]
                             : std::pair(fmt::format("scratch{}", index - named.size()), ValueKind::pointer);
    facts.parameters.push_back({name(), parameter, slots[index].offset, slots[index].bytes, kind});
  }
}

Unit TritonKernel::read(const std::string& variant, const fs::path& root, const ImageListener& listener) const {
  const std::string cubin = readFile(fileWith(".cubin"));
  Unit unit = readDeviceCode(findDeviceCode(cubin).at(0), nameUnder(root, fileWith(".cubin")), listener);
  UnitFacts& facts = unit.facts.edit();
  if (facts.kernels.size() != 1 || facts.kernels.front().mangled != name())
    throw Error("it does not hold just the kernel {}, which the metadata beside it names", name());

  FileNamer namer(root, root);
  Kernel& kernel = facts.kernels.front();
  kernel.name = fmt::format("{}<{}>", name(), variant);
  if (line_) {
    kernel.file = namer(python_files_.front());
    kernel.line = line_;
    kernel.located_by = "line-info";
    // The cache's folder has another name after each edit, and the kernel is to keep its id.
    unit.name = {*kernel.file, kernel.name};
  }
  kernel.id = KernelIds(unit.name).next(kernel.name);
  for (Evidence& evidence : facts.evidence)
    evidence.kernel = kernel.id;
  for (const std::string& file : python_files_) {
    // The lines of a file that was edited later may have moved.
    std::error_code error;
    const bool is_as_compiled =
        isFile(file) && fs::last_write_time(file, error) <= fs::last_write_time(file_, error);
    facts.sources.push_back({namer(file), listener.keep(is_as_compiled ? readFile(file) : "").value_or("")});
  }
  const std::string ptx = textOf(".ptx");
  if (!ptx.empty())
    facts.targets.front().ptx = listener.keep(ptx);
  addLaunch(cubin, facts);
  findSpills(cubin, ptx, root, unit);
  return unit;
}

} // namespace culens
