#include "analyzer/analysis/inspection_inputs.h"

#include "analyzer/formats/binary/device_code.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"
#include "analyzer/support/mapped_file.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/compile_database.h"
#include "analyzer/toolchain/driver.h"

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

/// Links come last, so that a library goes by its own name.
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

/// The images as they are packed, which is how an archive or a linker copies them. Empty for a damaged file, which
/// is reported when it is read.
std::set<Digest> imageDigestsOf(const fs::path& file, const std::function<bool(std::size_t)>& is_wanted_size) {
  std::set<Digest> digests;
  try {
    const MappedFile mapped(file);
    for (const DeviceCode& code :
         isBinary(mapped.bytes()) ? findDeviceCode(mapped.bytes()) : std::vector<DeviceCode>())
      for (const std::vector<Fatbin>* fatbins : {&code.fatbins, &code.link_inputs})
        for (const Fatbin& fatbin : *fatbins)
          for (const FatbinImage& image : fatbin)
            if (is_wanted_size(image.payload.size()))
              digests.insert(digestOf(image.payload));
  } catch (const Error&) {
    digests.clear();
  }
  return digests;
}

void dropLinkedObjects(std::vector<InspectedFile>& inputs,
                       const std::function<void(const std::string&)>& on_note) {
  const auto is_object = [](const InspectedFile& input) { return input.file.extension() == ".o"; };
  std::map<fs::path, std::set<Digest>> objects;
  std::set<std::size_t> sizes;
  for (const InspectedFile& input : inputs)
    if (!input.named && is_object(input))
      objects[input.file] = imageDigestsOf(input.file, [&](std::size_t size) {
        sizes.insert(size);
        return true;
      });
  std::set<fs::path> linked;
  for (const InspectedFile& input : inputs) {
    if (is_object(input) || sizes.empty())
      continue;
    const std::set<Digest> held =
        imageDigestsOf(input.file, [&](std::size_t size) { return sizes.contains(size); });
    const std::size_t before = linked.size();
    for (const auto& [object, images] : objects)
      if (!images.empty() && std::ranges::includes(held, images))
        linked.insert(object);
    if (linked.size() > before)
      on_note(fmt::format("left out {} whose device code is in {}",
                          counted(static_cast<std::int64_t>(linked.size() - before), "object"),
                          input.file.filename().string()));
  }
  std::erase_if(inputs, [&](const InspectedFile& input) { return linked.contains(input.file); });
}

} // namespace

std::vector<InspectedFile> filesToInspect(const std::vector<fs::path>& paths,
                                          const std::function<void(const std::string&)>& on_note) {
  std::vector<InspectedFile> inputs;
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
  dropLinkedObjects(inputs, on_note);
  return inputs;
}

bool canInspect(const fs::path& path) {
  if (isFolder(path))
    return std::ranges::none_of(filesUnder(path), hasCudaExtension);
  return isPtxFile(path) || isBinary(MappedFile(path).bytes());
}

} // namespace culens
