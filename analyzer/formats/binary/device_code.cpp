#include "analyzer/formats/binary/device_code.h"

#include "analyzer/formats/binary/elf_file.h"

#include <llvm/Object/Archive.h>

#include <map>

namespace culens {
namespace {

bool isArchive(std::string_view bytes) { return bytes.starts_with(llvm::object::ArchiveMagic); }

DeviceCode readSingle(std::string_view bytes, const Pause& pause) {
  if (startsWithFatbin(bytes))
    return {.fatbins = splitFatbins(bytes, pause)};
  ElfFile file(bytes);
  if (file.header().e_machine == llvm::ELF::EM_CUDA)
    return {.fatbins = {{{.payload = bytes, .unpacked_bytes = bytes.size(), .packed_bytes = bytes.size()}}}};

  DeviceCode code;
  for (const ElfFile::Section& section : file.sections())
    // The toolkit's fatbinary_section.h names them.
    if (const std::string_view name = file.nameOf(section); name == ".nv_fatbin" || name == "__nv_relfatbin")
      std::ranges::move(splitFatbins(file.contentsOf(section), pause),
                        std::back_inserter(name == ".nv_fatbin" ? code.fatbins : code.link_inputs));
  if (code.fatbins.empty())
    std::swap(code.fatbins, code.link_inputs);
  return code;
}

std::vector<DeviceCode> readArchive(std::string_view bytes, const Pause& pause) {
  const auto archive = valueOf(llvm::object::Archive::create({bytes, ""}));
  // A member that is cut short only shows at the step to the next, so none is read before the last step.
  llvm::Error failure = llvm::Error::success();
  std::vector<llvm::object::Archive::Child> members;
  for (const llvm::object::Archive::Child& member : archive->children(failure)) {
    members.push_back(member);
    pause();
  }
  if (failure)
    throw Error("it is cut short or damaged: {}", llvm::toString(std::move(failure)));

  std::vector<DeviceCode> found;
  std::map<std::string, int> times_named;
  for (const llvm::object::Archive::Child& member : members) {
    const std::string_view contents = valueOf(member.getBuffer());
    pause();
    if (!isBinary(contents) || isArchive(contents))
      continue;
    constexpr std::size_t longest_name = 4096;
    std::string name = valueOf(member.getName()).take_front(longest_name).str();
    if (const int times = ++times_named[name]; times > 1)
      name += fmt::format(" #{}", times);
    try {
      found.emplace_back(readSingle(contents, pause)).member = name;
    } catch (const Error& reason) {
      throw Error("member {}: {}", name, reason.what());
    }
  }
  return found;
}

} // namespace

bool isBinary(std::string_view bytes) {
  return startsWithFatbin(bytes) || ElfFile::recognizes(bytes) || isArchive(bytes);
}

std::vector<DeviceCode> findDeviceCode(std::string_view bytes, const Pause& pause) {
  if (bytes.empty())
    throw Error("it is empty");
  if (bytes.starts_with(llvm::object::ThinArchiveMagic))
    throw Error("it is a thin archive, which only names its objects; inspect those");
  if (!isBinary(bytes))
    throw Error("it is no cubin, fatbin or archive, nor an object, library or program for 64-bit Linux");
  std::vector<DeviceCode> found =
      isArchive(bytes) ? readArchive(bytes, pause) : std::vector{readSingle(bytes, pause)};
  std::erase_if(found, [](const DeviceCode& code) { return code.fatbins.empty(); });
  return found;
}

} // namespace culens
