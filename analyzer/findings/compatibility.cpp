#include "analyzer/findings/compatibility.h"

#include "analyzer/findings/launch_faults.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

constexpr int first_arch_with_features = 90;

/// The images of one fatbin.
struct Images {
  std::vector<Arch> archs;
  std::set<Arch> failed;
  std::set<int> unlinked; ///< The architectures of intermediate code that no device link has compiled.
  std::map<Arch, std::string> sources; ///< The virtual architecture that each was compiled through.

  void add(const std::string& name, const Target& target) {
    const auto arch = parseArch(name);
    if (!arch || !sources.emplace(*arch, target.virtual_arch).second)
      return;
    archs.push_back(*arch);
    if (target.status == TargetStatus::failed)
      failed.insert(*arch);
  }
};

using ImagesByFatbin = std::map<std::pair<const Unit*, int>, Images>;

ImagesByFatbin imagesOf(const Run& run) {
  ImagesByFatbin fatbins;
  for (const Unit& unit : run.units)
    for (const Target& target : unit.facts->targets) {
      Images& images = fatbins[{&unit, target.fatbin}];
      // The driver cannot load intermediate code.
      if (target.status == TargetStatus::not_measured && !target.ptx_bytes) {
        images.unlinked.insert(archNumber(target.virtual_arch));
        continue;
      }
      images.add(target.arch, target);
      // Whether a target that failed would have shipped its PTX is not known.
      if (target.ships_ptx || target.status == TargetStatus::failed)
        images.add(target.virtual_arch, target);
    }
  return fatbins;
}

std::vector<std::string> sortedNamesOf(std::vector<Arch> archs) {
  std::ranges::sort(archs);
  std::vector<std::string> names;
  std::ranges::transform(archs, std::back_inserter(names), &Arch::name);
  return names;
}

/// One kernel, with its result on each target.
struct KernelImages {
  const Images* images = nullptr;
  OptIns opt_ins;
  std::vector<const KernelResult*> results;

  /// PTX has no result of its own where machine code was made from it, or for the same SM.
  [[nodiscard]] const KernelResult* resultFor(const Arch& image) const {
    const std::string name = image.name();
    const KernelResult* twin = nullptr;
    for (const KernelResult* result : results) {
      if (result->kernel->arch == name)
        return result;
      if (result->target().virtual_arch == name ||
          (twin == nullptr && image.is_virtual && archNumber(result->kernel->arch) == image.number))
        twin = result;
    }
    return twin;
  }
};

std::vector<KernelImages> kernelsOf(const Assessment& assessment, ImagesByFatbin& fatbins) {
  std::vector<KernelImages> kernels;
  std::map<std::pair<const Unit*, std::string_view>, std::size_t> positions;
  const OptInLookup opt_ins_of = findOptIns(*assessment.run);
  for (const KernelResult& result : assessment.kernels) {
    const auto [entry, is_new] = positions.try_emplace({result.unit, result.kernel->id}, kernels.size());
    if (is_new)
      kernels.push_back({&fatbins[{result.unit, result.target().fatbin}], opt_ins_of(result)});
    kernels[entry->second].results.push_back(&result);
  }
  return kernels;
}

/// The worst that goes wrong with the kernel's launches by this GPU's limits, which need not be its target's.
std::optional<Observation> launchFailure(const KernelResult& result, const OptIns& opt_ins, const Gpu& gpu,
                                         bool compiled_there, const Settings& settings) {
  if (result.launches.empty() && settings.launches.empty())
    return std::nullopt;
  Kernel kernel = *result.kernel;
  kernel.arch = Arch{gpu.number}.name();
  kernel.shared_bytes = kernel.shared_bytes.value_or(0);
  if (compiled_there)
    kernel.registers.reset();
  KernelResult there = result;
  there.kernel = &kernel;
  const std::vector<Observation> failures = launchFailures(there, opt_ins, settings, gpu.most_sms);
  if (failures.empty())
    return std::nullopt;
  Observation worst = std::ranges::min(failures, {}, &Observation::severity);
  worst.result = &result;
  return worst;
}

/// A cell, with what a finding needs to know of it.
struct Verdict {
  SupportCell cell;
  const KernelResult* result = nullptr;
  std::optional<Observation> launch;
  bool wants_own_target = false; ///< Compiling for this very GPU may close the gap.
};

void judgeStub(const KernelImages& kernel, const Gpu& gpu, Verdict& verdict) {
  const KernelResult& result = *verdict.result;
  const bool traps = std::ranges::count(result.evidence, EvidenceKind::trap_only, &Evidence::kind) > 0;
  const bool has_real_code =
      std::ranges::any_of(kernel.results, [](const KernelResult* other) { return !isStub(*other); });
  verdict.cell.support = Support::stub;
  verdict.cell.reason = fmt::format("its code for {} is {}", *verdict.cell.image, traps ? "only a trap" : "empty");
  verdict.cell.gap = traps || has_real_code;
  verdict.wants_own_target = verdict.cell.gap && archNumber(result.target().virtual_arch) < gpu.number;
}

void judgeMissingImage(const Images& images, const Gpu& gpu, Verdict& verdict) {
  // The link can compile intermediate code for its own architecture or any later one.
  if (const auto later = images.unlinked.upper_bound(gpu.number); later != images.unlinked.begin()) {
    verdict.cell.support = Support::unknown;
    verdict.cell.reason =
        fmt::format("lto_{} is intermediate code, and the device link that decides its targets was not run",
                    *std::prev(later));
    return;
  }
  std::vector<std::string> names = sortedNamesOf(images.archs);
  for (const int number : images.unlinked)
    names.push_back(fmt::format("lto_{}", number));
  verdict.cell.reason = "there is only " + join(names, ", ");
  verdict.wants_own_target = true;
}

Verdict judgeImage(const KernelImages& kernel, const Gpu& gpu, const Settings& settings) {
  Verdict verdict{.cell = {.support = Support::no_image, .gap = true}, .result = kernel.results.front()};
  SupportCell& cell = verdict.cell;
  const Arch* image = imageFor(gpu, kernel.images->archs);
  if (image == nullptr) {
    judgeMissingImage(*kernel.images, gpu, verdict);
    return verdict;
  }
  cell.image = image->name();
  if (kernel.images->failed.contains(*image)) {
    cell.support = Support::unknown;
    cell.reason = fmt::format("{} did not compile", *cell.image);
    return verdict;
  }
  if (const Diagnostic* error = firstError(verdict.result->unit->facts->diagnostics);
      error != nullptr && error->phase == Phase::nvlink) {
    cell.support = Support::unknown;
    cell.reason = "the device link refused its program";
    return verdict;
  }
  const KernelResult* result = kernel.resultFor(*image);
  if (result == nullptr) {
    cell.reason = fmt::format("the driver takes {}, which lacks this kernel", *cell.image);
    return verdict;
  }

  verdict.result = result;
  // A stub in PTX has a result of its own, unless this machine code was made from it.
  if (isStub(*result) && (!image->is_virtual || result->target().virtual_arch == *cell.image)) {
    judgeStub(kernel, gpu, verdict);
    return verdict;
  }
  verdict.launch = launchFailure(*result, kernel.opt_ins, gpu, image->is_virtual, settings);
  if (verdict.launch)
    cell.reason = verdict.launch->message;
  cell.gap = verdict.launch && verdict.launch->severity == Severity::error;
  if (cell.gap)
    cell.support = Support::cannot_launch;
  else
    cell.support = image->is_virtual ? Support::jit : Support::native;
  return verdict;
}

Verdict judge(const KernelImages& kernel, const Gpu& gpu, const Settings& settings) {
  Verdict verdict = judgeImage(kernel, gpu, settings);
  const std::string version = verdict.result->unit->facts->outcome.toolkit_version.value_or("");
  if (const OptionalText why = verdict.wants_own_target ? whyCannotCompile(version, gpu.number) : std::nullopt) {
    verdict.cell.reason = fmt::format("{}, and {}", verdict.cell.reason.value_or(""), *why);
    verdict.wants_own_target = false;
  }
  return verdict;
}

/// Collects the targets that the units with gaps have and those that they lack.
class Adviser {
public:
  void note(const KernelImages& kernel, const Gpu& gpu) {
    // Code that is only built for targets such as sm_100a needs their features, which a plain target lacks.
    const bool is_specific =
        !kernel.images->archs.empty() &&
        std::ranges::none_of(kernel.images->archs, [](const Arch& arch) { return arch.suffix.empty(); });
    missing_[gpu.number] |= is_specific && gpu.number >= first_arch_with_features;
    present_.insert(kernel.images->sources.begin(), kernel.images->sources.end());
  }

  [[nodiscard]] std::optional<TargetAdvice> advice() const {
    if (missing_.empty())
      return std::nullopt;
    TargetAdvice advice;
    std::map<Arch, std::string> all = present_;
    for (const auto [number, is_specific] : missing_) {
      const Arch arch{number, is_specific ? "a" : ""};
      all[arch] = arch.virtualName();
      advice.add.push_back(arch.name());
    }
    std::vector<std::string> for_cmake;
    for (const auto& [arch, source] : all) {
      advice.gencode.push_back(fmt::format("-gencode=arch={},code={}", source, arch.name()));
      for_cmake.push_back(fmt::format("{}{}-{}", arch.number, arch.suffix, arch.is_virtual ? "virtual" : "real"));
    }
    advice.cuda_architectures = join(for_cmake, ";");
    return advice;
  }

private:
  std::map<Arch, std::string> present_;
  std::map<int, bool> missing_;
};

std::vector<Gpu> gpusNamed(const std::vector<std::string>& names) {
  std::vector<Gpu> gpus;
  for (const std::string& name : names)
    if (Gpu gpu = gpuNamed(name); std::ranges::count(gpus, gpu) == 0)
      gpus.push_back(std::move(gpu));
  return gpus;
}

std::vector<std::string> unmeasuredUnits(const Run& run) {
  std::vector<std::string> names;
  for (const Unit& unit : run.units) {
    const auto is_intermediate = [](const Target& target) { return !target.ptx_bytes && !target.cubin_bytes; };
    if (unit.facts->outcome.status != Status::ok ||
        (unit.facts->kernels.empty() && std::ranges::any_of(unit.facts->targets, is_intermediate)))
      names.push_back(unit.name.display());
  }
  std::ranges::transform(run.unfinished, std::back_inserter(names), &UnitName::display);
  return names;
}

Observation observationOf(const Verdict& verdict, const Gpu& gpu) {
  const KernelResult& result = *verdict.result;
  const std::string sm = Arch{gpu.number}.name();
  const std::string gpu_name = gpu.name == sm ? sm : fmt::format("{} ({})", gpu.name, sm);
  const std::string name = shortNameOf(result);
  const Site site = verdict.launch ? verdict.launch->site : siteOf(result);
  Observation observation{&result, site};
  if (verdict.launch) {
    observation.message = fmt::format("{} cannot launch on {}: {}", name, gpu_name, verdict.launch->message);
    observation.remedy = verdict.launch->remedy;
  } else if (verdict.cell.image) {
    observation.message = fmt::format("{} does not run on {}: {}", name, gpu_name, *verdict.cell.reason);
    observation.remedy = "Give the kernel a body under the __CUDA_ARCH__ of that target. If the host never "
                         "launches it there, say so with a `culens: ignore unsupported-gpu` comment.";
  } else {
    // The build's targets are at fault, and not each kernel.
    observation.subject = Site{gpu.name};
    observation.message = fmt::format("{} cannot load {}: {}", gpu_name, name, *verdict.cell.reason);
    observation.remedy = "Build with a toolkit that has that target, or take the GPU off the list in culens.toml.";
  }
  return observation;
}

} // namespace

Compatibility assessCompatibility(const Assessment& assessment, const Settings& settings, bool with_familiar) {
  if (assessment.filtered)
    throw Error("a filtered report does not say where its kernels run; use one of the whole run");
  const std::vector<Gpu> wanted = gpusNamed(settings.gpus);
  std::vector<Gpu> gpus = wanted;
  for (const Gpu& gpu : with_familiar ? familiarGpus() : std::vector<Gpu>())
    if (std::ranges::count(wanted, gpu.number, &Gpu::number) == 0)
      gpus.push_back(gpu);
  std::ranges::stable_sort(gpus, {}, &Gpu::number);

  Compatibility matrix{.unmeasured = unmeasuredUnits(*assessment.run)};
  for (const Gpu& gpu : gpus)
    matrix.gpus.push_back({gpu.name, Arch{gpu.number}.name(), std::ranges::count(wanted, gpu) > 0});

  ImagesByFatbin fatbins = imagesOf(*assessment.run);
  Adviser adviser;
  for (const KernelImages& images : kernelsOf(assessment, fatbins)) {
    const Kernel& kernel = *images.results.front()->kernel;
    const UnitName& unit = images.results.front()->unit->name;
    KernelSupport row{kernel.id, kernel.name, kernel.family, unit.file, unit.variant, kernel.file, kernel.line};
    for (std::size_t column = 0; column < gpus.size(); ++column) {
      Verdict verdict = judge(images, gpus[column], settings);
      matrix.gpus[column].gaps += verdict.cell.gap ? 1 : 0;
      if (verdict.wants_own_target && (wanted.empty() || matrix.gpus[column].required))
        adviser.note(images, gpus[column]);
      row.cells.push_back(std::move(verdict.cell));
    }
    matrix.kernels.push_back(std::move(row));
  }
  matrix.advice = adviser.advice();
  std::ranges::stable_sort(matrix.kernels, std::greater(), [](const KernelSupport& row) {
    return std::ranges::count(row.cells, true, &SupportCell::gap);
  });
  return matrix;
}

std::vector<Observation> gapsOnRequiredGpus(const Assessment& assessment, const Settings& settings) {
  std::vector<Observation> observations;
  if (settings.gpus.empty())
    return observations;
  const std::vector<Gpu> gpus = gpusNamed(settings.gpus);
  ImagesByFatbin fatbins = imagesOf(*assessment.run);
  Adviser adviser;
  std::vector<std::size_t> want_targets;
  for (const KernelImages& kernel : kernelsOf(assessment, fatbins))
    for (const Gpu& gpu : gpus) {
      const Verdict verdict = judge(kernel, gpu, settings);
      // A failed compile is reported as such.
      if (!verdict.cell.gap || verdict.cell.support == Support::unknown)
        continue;
      if (verdict.wants_own_target) {
        adviser.note(kernel, gpu);
        want_targets.push_back(observations.size());
      }
      observations.push_back(observationOf(verdict, gpu));
    }

  if (const auto advice = adviser.advice()) {
    const std::string remedy =
        fmt::format("Compile for {} too: {}, or set CMAKE_CUDA_ARCHITECTURES to \"{}\".", join(advice->add, ", "),
                    join(advice->gencode, " "), advice->cuda_architectures);
    for (const std::size_t index : want_targets)
      observations[index].remedy = remedy;
  }
  return observations;
}

} // namespace culens
