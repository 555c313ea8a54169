#include "analyzer/extract/target_reader.h"

#include "analyzer/extract/checked_figures.h"
#include "analyzer/extract/kernel_code.h"
#include "analyzer/extract/kernel_ids.h"
#include "analyzer/formats/binary/link_symbols.h"
#include "analyzer/formats/code_patterns.h"
#include "analyzer/formats/kernel_directives.h"
#include "analyzer/formats/names.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/sass/spills.h"
#include "analyzer/sass/summaries.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::string_view spills_not_located = "spills are not located by line: ";

bool spills(const PtxasFrame& frame) { return frame.spill_stores > 0 || frame.spill_loads > 0; }

class TargetReader {
public:
  TargetReader(Compilation& compilation, UnitFiles& files, const PlannedTarget& planned, Unit& unit)
      : compilation_(compilation), files_(files), planned_(planned), unit_(unit),
        index_(static_cast<int>(unit.facts->targets.size())) {}

  void read(bool list_kernels) {
    Target target{.arch = planned_.arch, .virtual_arch = planned_.virtual_arch, .status = TargetStatus::failed};
    if (planned_.relocatable)
      target.linkage = planned_.lto && !planned_.ptxas ? Linkage::lto : Linkage::relocatable;
    if (planned_.ir && isFile(*planned_.ir))
      target.ir = compilation_.keep(readFile(*planned_.ir));
    if (succeeded(planned_.ptx_step) && planned_.makes_ptx) {
      ptx_ = readFile(ptxFile());
      module_ = parsePtxModule(ptx_);
      dynamic_arrays_ = dynamicSharedArrays(ptx_);
      files_.name.rename(module_);
      target.ptx = compilation_.keep(ptx_);
      target.ptx_bytes = ptx_.size();
      target.device_debug = module_.debug;
      target.ships_ptx = isPacked(productOf(planned_.ptx_step));
    }
    if (planned_.ptxas && succeeded(*planned_.ptxas)) {
      readMachineCode(*planned_.ptxas, target);
    } else if (!planned_.ptxas && succeeded(planned_.ptx_step) && !failedItsCheck()) {
      target.status = TargetStatus::not_measured;
      target.note = planned_.makes_ptx && !planned_.lto ? "only PTX is made; the driver compiles it at run time"
                                                        : "only intermediate code is made; the link compiles it";
    } else {
      target.note = "it did not compile";
    }
    if (target.status == TargetStatus::measured)
      readKernels();
    else if (target.status == TargetStatus::not_measured && !planned_.makes_ptx && list_kernels)
      readStubKernels();
    else if (target.status == TargetStatus::not_measured)
      readPtxKernels(list_kernels);
    readMessages();
    unit_.facts.edit().targets.push_back(std::move(target));
  }

private:
  [[nodiscard]] bool succeeded(int step) const { return compilation_.result(step).status == Status::ok; }
  [[nodiscard]] fs::path productOf(int step) const { return compilation_.plan.step(step).product.value_or(""); }

  [[nodiscard]] bool isPacked(const fs::path& file) const {
    const PlannedStep* fatbinary = compilation_.plan.firstStep(Phase::fatbinary);
    return fatbinary != nullptr && std::ranges::count(fatbinary->inputs, file) > 0;
  }

  [[nodiscard]] fs::path ptxFile() const { return planned_.ptx.value_or(productOf(planned_.ptx_step)); }

  /// nvcc has ptxas check the PTX of a target that gets no machine code.
  [[nodiscard]] bool failedItsCheck() const {
    return std::ranges::any_of(unit_.facts->steps, [&](const Step& step) {
      return step.phase == Phase::ptxas && step.status != Status::ok &&
             std::ranges::count(step.after, planned_.ptx_step) > 0;
    });
  }

  void readMachineCode(int step, Target& target) {
    const std::string bytes = readFile(productOf(step));
    cubin_ = parseCubin(bytes);
    log_ = parsePtxasLog(compilation_.result(step).log);
    if (const OptionalText warning = checkAgainstCubin(log_, cubin_))
      unit_.facts.edit().diagnostics.push_back(
          {.severity = Severity::warning, .phase = Phase::ptxas, .arch = planned_.arch, .message = *warning});
    timed_ = compilation_.result(step).sample.has_value();
    target.status = TargetStatus::measured;
    target.cubin = compilation_.keep(bytes);
    target.cubin_bytes = cubin_.bytes_without_debug;
    target.global_bytes = log_.global_bytes;
    target.constant_bytes = log_.constant_bytes.value_or(0);
  }

  [[nodiscard]] const CubinFunction* codeOf(std::string_view symbol) const {
    const auto found = cubin_.functions.find(symbol);
    return found != cubin_.functions.end() ? &found->second : nullptr;
  }

  /// The first `.loc` of a function is the line of its name.
  [[nodiscard]] std::optional<SourceLine> definitionOf(const PtxFunction* function) const {
    if (function == nullptr || function->text.empty())
      return std::nullopt;
    if (compilation_.traits().takes_ptx && module_.files.empty())
      return SourceLine{unit_.name.file, function->first_line};
    PtxFunction head = *function;
    head.text = head.text.substr(0, head.text.find('\n', head.text.find(".loc\t", head.body_offset)));
    const PtxBody body = parsePtxBody(head);
    const std::vector<SourceLine> origin = originOf(module_, body, body.locations.empty() ? -1 : 0);
    return origin.empty() ? std::nullopt : std::optional(origin.back());
  }

  Kernel describeKernel(const PtxFunction& function) {
    const ReadableName name = readableName(function.name);
    Kernel kernel{.id = new_ids_.next(name.full),
                  .name = name.full,
                  .mangled = std::string(function.name),
                  .family = name.family,
                  .arch = planned_.arch,
                  .target = index_,
                  .provisional = planned_.relocatable,
                  .max_threads = function.max_threads,
                  .min_blocks = function.min_blocks,
                  .required_threads = function.required_threads};
    readLaunchDirectives(module_, function, dynamic_arrays_, kernel);
    if (const auto definition = definitionOf(&function)) {
      kernel.file = definition->file;
      kernel.line = definition->line;
      kernel.located_by = "line-info";
      kernel.library = !files_.users.contains(definition->file) && !compilation_.traits().takes_ptx;
    }
    return kernel;
  }

  void addFigures(Kernel& kernel, const PtxasKernel& figures) {
    kernel.registers = figures.registers;
    kernel.spill_stores = figures.frame.spill_stores;
    kernel.spill_loads = figures.frame.spill_loads;
    kernel.stack_bytes = figures.frame.stack_bytes;
    kernel.cumulative_stack_bytes = figures.cumulative_stack_bytes;
    kernel.shared_bytes = figures.shared_bytes;
    kernel.constant_bytes = figures.constant_bytes;
    kernel.barriers = figures.barriers;
    if (const CubinFunction* code = codeOf(kernel.mangled)) {
      kernel.code_bytes = code->code_bytes;
      kernel.figures = code->figures;
      if (!kernel.constant_bytes)
        kernel.constant_bytes = code->constant_bytes;
    }
    if (figures.compile_ms && timed_)
      unit_.samples.kernels.push_back({kernel.id, index_, *figures.compile_ms});
  }

  void addFunction(const PtxasFunction& figures, const OptionalText& kernel) {
    DeviceFunction function{.name = readableName(figures.mangled).full,
                            .mangled = figures.mangled,
                            .kernel = kernel,
                            .arch = planned_.arch,
                            .target = index_,
                            .spill_stores = figures.frame.spill_stores,
                            .spill_loads = figures.frame.spill_loads,
                            .stack_bytes = figures.frame.stack_bytes};
    if (const auto definition = definitionOf(module_.find(figures.mangled))) {
      function.file = definition->file;
      function.line = definition->line;
    }
    for (const std::string& symbol : {figures.mangled, "$" + figures.after_kernel + "$" + figures.mangled})
      if (const CubinFunction* code = codeOf(symbol))
        function.code_bytes = code->code_bytes;
    unit_.facts.edit().functions.push_back(std::move(function));
  }

  /// In a whole program each kernel has copies of its own. Under -rdc or -G kernels share one, wherever it is
  /// listed.
  void indexCallees() {
    for (const PtxasFunction& function : log_.functions)
      if (planned_.relocatable || codeOf(function.mangled) != nullptr)
        shared_callees_[module_.find(function.mangled.substr(0, function.mangled.rfind('$')))].push_back(
            &function);
      else
        own_callees_[function.after_kernel].push_back(&function);
  }

  std::vector<const PtxasFunction*> calleesOf(const PtxFunction& kernel) {
    std::vector<const PtxasFunction*> callees = own_callees_[kernel.name];
    if (!shared_callees_.empty())
      for (const PtxFunction* reached : reachableFunctions(module_, kernel))
        std::ranges::copy(shared_callees_[reached], std::back_inserter(callees));
    std::ranges::sort(callees); // The log's order.
    return callees;
  }

  void addEvidence(const std::string& kernel, std::vector<Evidence> found) {
    for (Evidence& evidence : found) {
      evidence.kernel = kernel;
      evidence.target = index_;
      unit_.facts.edit().evidence.push_back(std::move(evidence));
    }
  }

  /// Without `all`, only the stubs in PTX that no machine code was made from, as beside sm_90a: later GPUs run
  /// those.
  void readPtxKernels(bool all) {
    const auto is_assembled = [&](const PlannedTarget& other) {
      return other.ptxas && other.ptx_step == planned_.ptx_step;
    };
    if (!all && std::ranges::any_of(compilation_.plan.targets, is_assembled))
      return;
    for (const PtxFunction& function : module_.functions) {
      if (!function.is_kernel)
        continue;
      Kernel kernel = describeKernel(function);
      const auto stub = findStub(function);
      if (!stub && !all)
        continue;
      if (stub)
        addEvidence(kernel.id, {{.kind = *stub}});
      ids_[function.name] = kernel.id;
      unit_.facts.edit().kernels.push_back(std::move(kernel));
    }
  }

  void readStubKernels() {
    const fs::path stub =
        argumentValue(compilation_.plan.step(planned_.ptx_step).arguments, "--stub_file_name").value_or("");
    for (const std::string& symbol : registeredKernels(isFile(stub) ? readFile(stub) : ""))
      unit_.facts.edit().kernels.push_back(describeKernel({.name = symbol}));
  }

  void readKernels() {
    std::map<std::string_view, const PtxasKernel*> figures;
    for (const PtxasKernel& kernel : log_.kernels)
      figures[kernel.mangled] = &kernel;
    indexCallees();
    std::vector<const PtxFunction*> spilling;
    std::set<const PtxasFunction*> called;
    for (const PtxFunction& function : module_.functions) {
      if (!function.is_kernel)
        continue;
      Kernel& kernel = unit_.facts.edit().kernels.emplace_back(describeKernel(function));
      ids_[function.name] = kernel.id;
      const PtxasKernel* measured = figures[function.name];
      if (measured == nullptr)
        continue;
      addFigures(kernel, *measured);
      bool any_spills = spills(measured->frame);
      for (const PtxasFunction* callee : calleesOf(function)) {
        addFunction(*callee, kernel.id);
        called.insert(callee);
        any_spills = any_spills || spills(callee->frame);
      }
      if (module_.debug || compilation_.context.options.figures_only)
        continue;
      addEvidence(kernel.id, findPtxPatterns(module_, function, files_.isUserFile()));
      if (any_spills)
        spilling.push_back(&function);
    }
    for (const PtxasFunction& function : log_.functions)
      if (!called.contains(&function))
        addFunction(function, std::nullopt);
    locateSpills(spilling);
  }

  void locateSpills(const std::vector<const PtxFunction*>& kernels) {
    const auto nvdisasm = kernels.empty() ? std::nullopt : findNvdisasm(compilation_.invocation.compiler);
    if (!nvdisasm)
      return;
    try {
      std::vector<std::string_view> symbols;
      std::ranges::transform(kernels, std::back_inserter(symbols), &PtxFunction::name);
      CompileContext& context = compilation_.context;
      CubinCode(readFile(productOf(planned_.ptxas.value_or(0))), {*nvdisasm, context.limits(), &context.listings},
                files_.name)
          .forEach(symbols, [&](std::size_t index, sass::Code code) {
            sass::markSpills(code, listPtx(module_, *kernels[index]));
            addEvidence(ids_[symbols[index]], findSpillLines(sass::listingOf(code), files_.isUserFile()));
          });
    } catch (const Error& failure) {
      unit_.facts.edit().diagnostics.push_back({.severity = Severity::info,
                                                .phase = Phase::ptxas,
                                                .arch = planned_.arch,
                                                .message = std::string(spills_not_located) + failure.what()});
    }
  }

  /// The function that a message of ptxas is about: by its line in the PTX, its name, or the instruction it names.
  [[nodiscard]] std::vector<const PtxFunction*> subjectsOf(const Diagnostic& message) const {
    if (const PtxFunction* function = message.line ? module_.functionAt(*message.line) : nullptr)
      return {function};
    for (const std::string_view word : split(message.message, ' '))
      for (const std::string_view name : {word, between(word, "'", "'")})
        if (const PtxFunction* function = module_.find(name))
          return {function};
    std::vector<const PtxFunction*> functions;
    // ptxas names no function here. It does know the registers at the entry of one that states a limit.
    const auto is_cleared = [&](const PtxFunction& function) {
      return contains(message.message, "register count at entry") &&
             ((function.max_threads && function.min_blocks) || contains(function.text, ".maxnreg "));
    };
    if (advisoryKind(message.message) == EvidenceKind::setmaxnreg_ignored)
      for (const PtxFunction& function : module_.functions)
        if (contains(function.text, "setmaxnreg.") && !is_cleared(function))
          functions.push_back(&function);
    return functions;
  }

  [[nodiscard]] std::optional<SourceLine> placeOf(const Diagnostic& message, const PtxFunction& function) const {
    const auto kind = advisoryKind(message.message);
    const PtxBody body = parsePtxBody(function);
    for (const PtxInstruction& instruction : body.instructions)
      if ((instruction.line == message.line && !kind) ||
          (kind == EvidenceKind::setmaxnreg_ignored && instruction.opcode.starts_with("setmaxnreg")) ||
          (kind == EvidenceKind::wgmma_serialized && instruction.opcode.starts_with("wgmma.mma_async"))) {
        const std::vector<SourceLine> origin = originOf(module_, body, instruction.location);
        if (const SourceLine* line = userLineOf(origin, files_.isUserFile()))
          return *line;
      }
    return definitionOf(&function);
  }

  void readMessages() {
    const std::string ptx_file = ptxFile();
    const std::string sm = replaceAll(planned_.arch, "compute_", "sm_");
    for (Diagnostic& message : unit_.facts.edit().diagnostics) {
      const bool checks_this_ptx = !planned_.ptxas && message.arch == planned_.arch;
      const bool from_this_ptxas = (message.phase == Phase::ptxas || message.phase == Phase::nvrtc) &&
                                   !message.file && (message.arch == sm || checks_this_ptx);
      if (message.file != ptx_file && !from_this_ptxas)
        continue;
      const Diagnostic original = message;
      for (const PtxFunction* function : subjectsOf(original)) {
        const std::optional<SourceLine> place = placeOf(original, *function);
        message.file = place ? OptionalText(place->file) : std::nullopt;
        message.line = place ? Figure(place->line) : std::nullopt;
        message.message = replaceAll(original.message, function->name, readableName(function->name).full);
        if (const auto kind = advisoryKind(original.message); kind && ids_.contains(function->name))
          addEvidence(ids_[function->name],
                      {{.kind = *kind, .file = message.file, .line = message.line, .text = message.message}});
      }
    }
  }

  Compilation& compilation_;
  UnitFiles& files_;
  const PlannedTarget& planned_;
  Unit& unit_;
  int index_;
  std::string ptx_;
  PtxModule module_;
  std::vector<std::string_view> dynamic_arrays_;
  Cubin cubin_;
  PtxasLog log_;
  std::map<std::string_view, std::vector<const PtxasFunction*>> own_callees_;      ///< By kernel.
  std::map<const PtxFunction*, std::vector<const PtxasFunction*>> shared_callees_; ///< By their PTX.
  bool timed_ = false; ///< ptxas really ran, so its times are new samples.
  KernelIds new_ids_{unit_.name};
  std::map<std::string_view, std::string> ids_; ///< By symbol.
};

} // namespace

bool disassemblyFailed(const UnitFacts& facts) {
  return std::ranges::any_of(facts.diagnostics, [](const Diagnostic& message) {
    return message.message.starts_with(spills_not_located);
  });
}

void readTarget(Compilation& compilation, UnitFiles& files, const PlannedTarget& planned, bool list_kernels,
                Unit& unit) {
  TargetReader(compilation, files, planned, unit).read(list_kernels);
}

} // namespace culens
