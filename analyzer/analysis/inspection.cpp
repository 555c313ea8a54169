#include "analyzer/analysis/inspection.h"

#include "analyzer/extract/binary_reader.h"
#include "analyzer/findings/assess.h"
#include "analyzer/git/git.h"
#include "analyzer/store/prune.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/mapped_file.h"
#include "analyzer/support/text.h"
#include "analyzer/support/version.h"

#include <algorithm>
#include <chrono>
#include <set>

namespace culens {
namespace {

struct Input {
  fs::path file;
  bool named = false; ///< As opposed to found in a folder.
};

/// Links come last, so that a library goes by its own name. Hidden folders are left out.
std::vector<fs::path> filesUnder(const fs::path& folder) {
  std::set<std::pair<bool, fs::path>> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (isFile(entry->path()))
      found.emplace(entry->is_symlink(), entry->path());
    else if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
  if (error)
    throw Error("cannot read all of the folder {}: {}", folder.string(), error.message());
  std::vector<fs::path> files;
  std::ranges::transform(found, std::back_inserter(files), &std::pair<bool, fs::path>::second);
  return files;
}

/// Each file once, however many names it has.
std::vector<Input> inputsOf(const std::vector<fs::path>& paths) {
  std::vector<Input> inputs;
  std::set<fs::path> seen;
  const fs::path here = fs::current_path();
  const auto add = [&](const fs::path& file, bool named) {
    // The last link is not followed: libfoo.so keeps its name, and its kernels their ids, in the next version.
    if (seen.insert(resolvePath(file, here)).second)
      inputs.push_back({resolvePath(file.parent_path(), here) / file.filename(), named});
  };
  for (const fs::path& path : paths) {
    if (isFile(path))
      add(path, true);
    else if (!isFolder(path))
      throw Error("cannot inspect {}: there is no such file or folder", path.string());
    else
      for (const fs::path& file : filesUnder(path))
        add(file, false);
  }
  return inputs;
}

class Inspector {
public:
  Inspector(ProjectDatabase& runs, const InspectRequest& request, const Cancellation& cancellation)
      : runs_(runs), request_(request), cancellation_(cancellation) {}

  void inspect(const Input& input, std::vector<Unit>& units) {
    const std::string name = nameUnder(runs_.project().root, input.file);
    try {
      std::ranges::move(readUnits(input, name), std::back_inserter(units));
    } catch (const Error& reason) {
      if (input.named || cancellation_.requested() || storing_)
        throw Error("cannot inspect {}: {}", name, reason.what());
      Unit& unit = units.emplace_back(Unit{.name = {name}});
      unit.facts.edit().outcome.status = Status::failed;
      unit.facts.edit().diagnostics.push_back(
          {.severity = Severity::error, .phase = Phase::fatbinary, .message = reason.what()});
    }
  }

private:
  std::vector<Unit> readUnits(const Input& input, const std::string& name) {
    MappedFile file(input.file);
    const std::string_view bytes = file.bytes();
    ImageListener listener{[&] {
      file.releasePages();
      if (cancellation_.requested())
        throw Error("it was interrupted");
    }};
    if (request_.keep_code)
      listener.keep = [this](std::string_view image) { return keep(image); };

    std::vector<DeviceCode> found;
    if (input.named && lowercase(input.file.extension().string()) == ".ptx")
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
    return units;
  }

  Digest keep(std::string_view image) {
    const UnitRecord record{.blobs = {packBlob(image)}};
    storing_ = true;
    Store& store = runs_.store(Database::Access::write);
    if (!in_use_)
      in_use_.emplace(pruningLockFile(store), FileLock::Kind::shared);
    store.recordUnit(record);
    storing_ = false;
    return record.blobs.front().digest;
  }

  ProjectDatabase& runs_;
  const InspectRequest& request_;
  const Cancellation& cancellation_;
  std::optional<FileLock> in_use_; ///< No run refers to the images until all are read.
  bool storing_ = false;           ///< So an error is the database's, and not the file's.
};

void record(Store& store, Run& run, const std::function<double()>& elapsed_ms) {
  std::vector<UnitName> names;
  std::ranges::transform(run.units, std::back_inserter(names), &Unit::name);
  const OpenRun open = store.beginRun(run.info, run.settings, names);
  for (std::size_t index = 0; index < run.units.size(); ++index) {
    UnitRecord unit{.slot = open.slots[index], .unit = std::move(run.units[index])};
    store.recordUnit(unit);
    run.units[index] = std::move(*unit.unit);
  }
  run.info.id = open.id;
  store.finishRun(open.id, run.info.wall_ms.emplace(elapsed_ms()));
}

} // namespace

Assessment inspectBinaries(ProjectDatabase& runs, const InspectRequest& request,
                           const Cancellation& cancellation) {
  const auto start = std::chrono::steady_clock::now();
  const Project& project = runs.project();
  Run run{.info = {.label = request.label,
                   .started_at = timestampNow(),
                   .root = project.root,
                   .machine = hostName(),
                   .processor = processorName(),
                   .jobs = 1,
                   .culens_version = culensVersion(),
                   .kind = RunKind::inspection},
          .settings = project.settings_text.value_or("")};

  const std::vector<Input> inputs = inputsOf(request.paths);
  Inspector inspector(runs, request, cancellation);
  for (const Input& input : inputs)
    inspector.inspect(input, run.units);
  if (run.units.empty())
    throw Error("none of the {} under {} holds CUDA device code", counted(std::ssize(inputs), "file"),
                request.paths.front().string());

  if (request.record) {
    std::vector<std::string> names;
    for (const fs::path& path : request.paths)
      names.push_back(nameUnder(project.root, resolvePath(path, fs::current_path())));
    run.info.part = join(names, ", ");
    // Somebody else's library is no build of this commit.
    if (std::ranges::any_of(inputs, [&](const Input& input) { return isWithin(input.file, project.root); }))
      describeCheckout(project.root, run.info);
    record(runs.store(Database::Access::write), run, [&] {
      return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    });
  }
  run.info.complete = true;
  return assess(std::make_shared<const Run>(std::move(run)), project.settings);
}

} // namespace culens
