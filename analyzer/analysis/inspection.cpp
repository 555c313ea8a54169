#include "analyzer/analysis/inspection.h"

#include "analyzer/analysis/inspection_inputs.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/triton_kernel.h"
#include "analyzer/findings/assess.h"
#include "analyzer/git/git.h"
#include "analyzer/store/prune.h"
#include "analyzer/stored/predicting.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/mapped_file.h"
#include "analyzer/support/text.h"
#include "analyzer/support/version.h"

#include <algorithm>

namespace culens {
namespace {

class Inspector {
public:
  Inspector(ProjectDatabase& runs, const InspectRequest& request, CompileContext& context,
            const std::vector<InspectedFile>& inputs)
      : runs_(runs), request_(request), context_(context) {
    for (const InspectedFile& input : inputs)
      if (auto kernel = input.file.extension() == ".cubin" ? TritonKernel::beside(input.file) : std::nullopt) {
        ++variants_[{false, kernel->identity(false)}];
        ++variants_[{true, kernel->identity(true)}];
        triton_kernels_.emplace(input.file, std::move(*kernel));
      }
  }

  void inspect(const InspectedFile& input, std::vector<Unit>& units) {
    const std::string name = nameUnder(context_.root, input.file);
    try {
      std::ranges::move(readUnits(input, name), std::back_inserter(units));
    } catch (const Error& reason) {
      if (input.named || context_.cancellation.requested() || storing_)
        throw Error("cannot inspect {}: {}", name, reason.what());
      Unit& unit = units.emplace_back(Unit{.name = {name}});
      unit.facts.edit().outcome.status = Status::failed;
      unit.facts.edit().diagnostics.push_back(
          {.severity = Severity::error, .phase = Phase::fatbinary, .message = reason.what()});
    }
  }

  void record(Run& run) {
    Store& store = runs_.store(Database::Access::write);
    std::vector<UnitName> names;
    std::ranges::transform(run.units, std::back_inserter(names), &Unit::name);
    const OpenRun open = store.beginRun(run.info, run.settings, names);
    for (std::size_t index = 0; index < run.units.size(); ++index) {
      UnitRecord unit{
          .slot = open.slots[index], .unit = std::move(run.units[index]), .recipe = recipes_[names[index]]};
      store.recordUnit(unit);
      run.units[index] = std::move(*unit.unit);
    }
    run.info.id = open.id;
  }

private:
  std::vector<Unit> readUnits(const InspectedFile& input, const std::string& name) {
    MappedFile file(input.file);
    const std::string_view bytes = file.bytes();
    ImageListener listener{[&] {
      file.releasePages();
      if (context_.cancellation.requested())
        throw Error("it was interrupted");
    }};
    const auto triton = request_.record ? triton_kernels_.find(input.file) : triton_kernels_.end();
    if (request_.keep_code || triton != triton_kernels_.end())
      listener.keep = [this](std::string_view image) { return keep(image); };
    if (triton != triton_kernels_.end())
      return {readTriton(triton->second, input.file, listener)};

    std::vector<DeviceCode> found;
    const bool is_ptx = input.named && isPtxFile(input.file);
    if (is_ptx)
      found.push_back({.fatbins = {{{.kind = FatbinImage::Kind::ptx,
                                     .payload = bytes,
                                     .unpacked_bytes = bytes.size(),
                                     .packed_bytes = bytes.size()}}}});
    else if (input.named || isBinary(bytes))
      found = findDeviceCode(bytes, listener.pause);
    if (input.named && found.empty())
      throw Error("it holds no CUDA device code");

    std::vector<Unit> units;
    units.reserve(found.size());
    for (const DeviceCode& code : found)
      units.push_back(readDeviceCode(code, name, listener));
    if (is_ptx && request_.record)
      assemble(input.file, units.front());
    return units;
  }

  Unit readTriton(const TritonKernel& kernel, const fs::path& file, const ImageListener& listener) {
    constexpr std::size_t letters_of_the_folder = 6;
    const int twins = variants_[{false, kernel.identity(false)}];
    const int twins_of_one_type = variants_[{true, kernel.identity(true)}];
    std::string variant = kernel.variant(twins_of_one_type < twins);
    // As when a constant leaves no trace in the tile, or the cache still has the kernel from before an edit.
    if (twins_of_one_type > 1)
      variant += ", cache=" + file.parent_path().filename().string().substr(0, letters_of_the_folder);
    return kernel.read(variant, context_.root, listener);
  }

  /// Puts what ptxas makes of a PTX file in place of its bare list of kernels. If it cannot, that list stays.
  void assemble(const fs::path& file, Unit& listed) {
    Unit unit{.name = listed.name};
    UnitRecord left;
    Recipe recipe;
    try {
      recipe.command = {file, file.parent_path(), locatePtxas({})};
      Compilation compilation(context_, makeInvocation(recipe.command, {}));
      compilation.runAll();
      UnitFiles files(compilation);
      harvest(compilation, files, unit);
      if (const Diagnostic* error = firstError(unit.facts->diagnostics))
        throw Error("ptxas says: {}", error->message);
      left = compilation.takeRecord();
    } catch (const Error& reason) {
      request_.on_note(fmt::format("{} is listed without figures; {}", listed.name.file, reason.what()));
      return;
    }
    // The file itself is still PTX, which later GPUs can compile.
    for (Target& target : unit.facts.edit().targets)
      target.ships_ptx = true;
    store({.blobs = std::move(left.blobs)});
    recipes_[unit.name] = keep(recipe.serialize());
    listed = std::move(unit);
  }

  Digest keep(std::string_view bytes) {
    const UnitRecord record{.blobs = {packBlob(bytes)}};
    store(record);
    return record.blobs.front().digest;
  }

  void store(const UnitRecord& record) {
    storing_ = true;
    Store& store = runs_.store(Database::Access::write);
    if (!in_use_)
      in_use_.emplace(pruningLockFile(store), FileLock::Kind::shared);
    store.recordUnit(record);
    storing_ = false;
  }

  ProjectDatabase& runs_;
  const InspectRequest& request_;
  CompileContext& context_;
  std::map<fs::path, TritonKernel> triton_kernels_;
  std::map<std::pair<bool, std::string>, int> variants_; ///< How many have each identity, with and without types.
  std::map<UnitName, Digest> recipes_;
  std::optional<FileLock> in_use_; ///< No run refers to the images until all are read.
  bool storing_ = false;           ///< So an error is the database's, and not the file's.
};

} // namespace

Assessment inspectBinaries(ProjectDatabase& runs, const InspectRequest& request, Cancellation& cancellation) {
  const Project& project = runs.project();
  FileStates states;
  CompileContext context(nullptr, states, project.root, {.timeout_seconds = project.settings.timeout_seconds},
                         cancellation);
  Run run{.info = {.label = request.label,
                   .started_at = timestampNow(),
                   .root = project.root,
                   .machine = hostName(),
                   .processor = processorName(),
                   .jobs = 1,
                   .culens_version = culensVersion(),
                   .kind = RunKind::inspection},
          .settings = project.settings_text.value_or("")};

  const std::vector<InspectedFile> inputs = filesToInspect(request.paths, request.on_note);
  Inspector inspector(runs, request, context, inputs);
  for (const InspectedFile& input : inputs)
    inspector.inspect(input, run.units);
  if (run.units.empty())
    throw Error("none of the {} under {} holds CUDA device code", counted(std::ssize(inputs), "file"),
                request.paths.front().string());

  if (request.record) {
    std::vector<std::string> names;
    names.reserve(request.paths.size());
    for (const fs::path& path : request.paths)
      names.push_back(nameUnder(project.root, resolvePath(path, fs::current_path())));
    run.info.part = join(names, ", ");
    // Somebody else's library is no build of this commit.
    if (std::ranges::any_of(inputs,
                            [&](const InspectedFile& input) { return isWithin(input.file, project.root); }))
      describeCheckout(project.root, run.info);
    inspector.record(run);
    Store& store = runs.store(Database::Access::write);
    // Only a cache of Triton's says how its kernels are launched.
    if (std::ranges::any_of(run.units, [](const Unit& unit) { return !unit.facts->launches.empty(); })) {
      predictRun(store, context, run.info.id, project.settings, capacityFor(project.settings.jobs, {}));
      run = store.loadRun(run.info.id);
    }
    store.finishRun(run.info.id, run.info.wall_ms.emplace(context.elapsedMs()));
  }
  run.info.complete = true;
  return assess(std::make_shared<const Run>(std::move(run)), project.settings);
}

} // namespace culens
