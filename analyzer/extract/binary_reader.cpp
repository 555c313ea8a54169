#include "analyzer/extract/binary_reader.h"

#include "analyzer/extract/kernel_ids.h"
#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/code_patterns.h"
#include "analyzer/formats/names.h"
#include "analyzer/support/error.h"
#include "analyzer/support/mapped_file.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <deque>
#include <future>
#include <set>
#include <unordered_map>

namespace culens {
namespace {

struct ReadCubin {
  UnpackedImage image;
  Cubin cubin;
};

/// Unpacks and parses cubins on other threads, a few ahead of their use.
class CubinQueue {
public:
  explicit CubinQueue(const std::vector<Fatbin>& fatbins) {
    for (const Fatbin& fatbin : fatbins)
      for (const FatbinImage& image : fatbin)
        if (image.kind == FatbinImage::Kind::cubin)
          images_.push_back(&image);
  }

  /// In the order of the fatbins.
  ReadCubin next() {
    constexpr std::size_t most_images = 8;
    constexpr std::uint64_t most_bytes = 16 << 20;
    for (; started_ < images_.size(); ++started_) {
      const FatbinImage* image = images_[started_];
      const std::uint64_t bytes = std::min<std::uint64_t>(image->unpacked_bytes, most_bytes);
      if (pending_.size() == most_images || pending_bytes_ + bytes > most_bytes)
        break;
      pending_bytes_ += bytes;
      pending_.emplace_back(bytes, std::async(std::launch::async, [image] {
                              ReadCubin read{unpackImage(*image)};
                              read.cubin = parseCubin(read.image.bytes);
                              return read;
                            }));
    }
    auto [bytes, result] = std::move(pending_.front());
    pending_.pop_front();
    pending_bytes_ -= bytes;
    return result.get();
  }

private:
  std::vector<const FatbinImage*> images_;
  std::size_t started_ = 0;
  std::deque<std::pair<std::uint64_t, std::future<ReadCubin>>> pending_;
  std::uint64_t pending_bytes_ = 0;
};

/// Machine code comes first in each fatbin, since it decides what is listed of the PTX.
std::vector<Fatbin> inReadingOrder(std::vector<Fatbin> fatbins) {
  for (Fatbin& images : fatbins)
    std::ranges::stable_sort(images, {},
                             [](const FatbinImage& image) { return std::tie(image.kind, image.arch); });
  return fatbins;
}

class BinaryReader {
public:
  BinaryReader(const DeviceCode& code, const std::string& file, const ImageListener& listener)
      : unit_{.name = {file, code.member}}, listener_(listener), fatbins_(inReadingOrder(code.fatbins)),
        link_inputs_(inReadingOrder(code.link_inputs)), cubins_(fatbins_) {}

  Unit read() {
    for (const Fatbin& fatbin : fatbins_)
      readFatbin(fatbin, false);
    for (const Fatbin& fatbin : link_inputs_)
      readFatbin(fatbin, true);
    return std::move(unit_);
  }

private:
  struct Identity {
    ReadableName name;
    std::string id;
    int fatbin = -1; ///< The last that had the symbol. Each has a kernel of its own.
  };

  void readFatbin(const Fatbin& images, bool is_link_input) {
    for (const FatbinImage& image : images) {
      Target target{.arch = image.arch ? image.arch->name() : "",
                    .status = TargetStatus::not_measured,
                    .fatbin = fatbin_,
                    .packed_bytes = image.packed_bytes};
      try {
        readImage(image, is_link_input, target);
      } catch (const Error& reason) {
        if (!image.arch)
          throw;
        throw Error("{}the {} image of fatbin {}: {}",
                    unit_.name.variant ? "member " + *unit_.name.variant + ": " : "", target.arch, fatbin_ + 1,
                    reason.what());
      }
      unit_.facts.edit().targets.push_back(std::move(target));
      listener_.pause();
    }
    ++fatbin_;
  }

  void readImage(const FatbinImage& image, bool is_link_input, Target& target) {
    target.virtual_arch = image.arch ? image.arch->virtualName() : "";
    const auto size = static_cast<std::int64_t>(std::min<std::uint64_t>(image.unpacked_bytes, UINT32_MAX));
    if (image.kind == FatbinImage::Kind::intermediate) {
      target.note = "it is intermediate code; the link compiles it";
      target.linkage = Linkage::lto;
    } else if (image.kind == FatbinImage::Kind::ptx) {
      target.note = "it is PTX; the driver compiles it at run time";
      target.ptx_bytes = size;
      readPtx(image, is_link_input, target);
    } else if (is_link_input) {
      target.note = "it is relocatable code, left over from the device link";
      target.cubin_bytes = size;
    } else {
      readCubin(image, target);
    }
  }

  void readCubin(const FatbinImage& image, Target& target) {
    const auto [unpacked, cubin] = cubins_.next();
    const Arch arch = image.arch.value_or(cubin.arch);
    target.arch = arch.name();
    Arch source = cubin.virtual_arch;
    if (source.number == arch.number || (arch.suffix == "f" && source.number / 10 == arch.number / 10))
      source.suffix = arch.suffix;
    target.virtual_arch = source.virtualName();
    target.status = TargetStatus::measured;
    target.cubin = listener_.keep ? listener_.keep(unpacked.bytes) : std::nullopt;
    target.cubin_bytes = cubin.bytes_without_debug;
    target.global_bytes = cubin.global_bytes;
    target.constant_bytes = cubin.constant_bytes;
    target.device_debug = cubin.device_debug;
    target.linkage = cubin.relocatable ? Linkage::relocatable : Linkage::whole;
    if (!unit_.facts->outcome.toolkit_version)
      unit_.facts.edit().outcome.toolkit_version = cubin.toolkit_version;
    machine_code_.insert({fatbin_, arch.number});
    if (source.number == arch.number)
      assembled_.insert({fatbin_, target.virtual_arch});

    for (const auto& [symbol, function] : cubin.functions) {
      if (function.is_kernel) {
        Kernel& kernel = addKernel(symbol, target, function.stub);
        kernel.provisional = cubin.relocatable;
        copyFigures(function, kernel);
      } else if (!symbol.starts_with('$')) {
        unit_.facts.edit().functions.push_back({.name = readableName(symbol).full,
                                                .mangled = symbol,
                                                .arch = target.arch,
                                                .target = targetIndex(),
                                                .stack_bytes = function.frame_bytes,
                                                .code_bytes = function.code_bytes});
      }
    }
  }

  /// As after a compile, a kernel in PTX gets a row only if there is no machine code for the same SM, or if it is
  /// a stub in PTX that no such code was made from.
  void readPtx(const FatbinImage& image, bool is_link_input, Target& target) {
    if (!listener_.keep && assembled_.contains({fatbin_, target.arch}))
      return;
    const UnpackedImage unpacked = unpackImage(image);
    const std::string_view text = withoutByteOrderMark(unpacked.bytes.substr(0, unpacked.bytes.find('\0')));
    const PtxModule module = parsePtxModule(text);
    const auto arch = image.arch ? image.arch : parseArch(module.target);
    if (!arch)
      throw Error("it is no PTX, as it has no .target such as sm_90");
    target.arch = target.virtual_arch = arch->virtualName();
    target.ptx = listener_.keep ? listener_.keep(text) : std::nullopt;

    for (const PtxFunction& function : module.functions) {
      if (!function.is_kernel)
        continue;
      const std::string symbol(function.name);
      if (is_link_input) {
        // It serves the fatbin that its kernels were linked into. The link drops those that nothing uses.
        const auto linked = identities_.find(symbol);
        if (linked == identities_.end())
          continue;
        target.fatbin = linked->second.fatbin;
      }
      if (assembled_.contains({target.fatbin, target.arch}))
        return;
      if (const auto stub = findStub(function); stub || !machine_code_.contains({target.fatbin, arch->number})) {
        Kernel& kernel = addKernel(symbol, target, stub);
        kernel.max_threads = function.max_threads;
        kernel.min_blocks = function.min_blocks;
        kernel.required_threads = function.required_threads;
      }
    }
  }

  Kernel& addKernel(const std::string& symbol, const Target& target, std::optional<EvidenceKind> stub) {
    const auto [entry, is_new] = identities_.try_emplace(symbol);
    Identity& identity = entry->second;
    if (is_new)
      identity.name = readableName(symbol);
    if (std::exchange(identity.fatbin, target.fatbin) != target.fatbin)
      identity.id = ids_.next(identity.name.full);
    if (stub)
      unit_.facts.edit().evidence.push_back({.kind = *stub, .kernel = identity.id, .target = targetIndex()});
    return unit_.facts.edit().kernels.emplace_back(Kernel{.id = identity.id,
                                                          .name = identity.name.full,
                                                          .mangled = symbol,
                                                          .family = identity.name.family,
                                                          .arch = target.arch,
                                                          .target = targetIndex()});
  }

  [[nodiscard]] int targetIndex() const { return static_cast<int>(unit_.facts->targets.size()); }

  Unit unit_;
  const ImageListener& listener_;
  std::vector<Fatbin> fatbins_;
  std::vector<Fatbin> link_inputs_;
  CubinQueue cubins_;
  int fatbin_ = 0;
  std::unordered_map<std::string, Identity> identities_; ///< By symbol.
  KernelIds ids_{unit_.name};
  std::set<std::pair<int, int>> machine_code_;      ///< Fatbins, and the SMs that they have it for.
  std::set<std::pair<int, std::string>> assembled_; ///< Fatbins, and the PTX that they have its own SM's code of.
};

} // namespace

Unit readDeviceCode(const DeviceCode& code, const std::string& file, const ImageListener& listener) {
  return BinaryReader(code, file, listener).read();
}

std::string rereadCubin(const fs::path& file, const Unit& unit, const Target& target) {
  if (isFile(file)) {
    const MappedFile mapped(file);
    // The unit has a target for each image, in the order of reading.
    auto position = static_cast<std::size_t>(&target - unit.facts->targets.data());
    for (const DeviceCode& code : findDeviceCode(mapped.bytes())) {
      if (code.member != unit.name.variant)
        continue;
      Fatbin images;
      for (const Fatbin& fatbin : inReadingOrder(code.fatbins))
        images.insert(images.end(), fatbin.begin(), fatbin.end());
      if (position >= images.size() || images[position].kind != FatbinImage::Kind::cubin ||
          Figure(images[position].packed_bytes) != target.packed_bytes)
        break;
      const UnpackedImage image = unpackImage(images[position]);
      if (parseCubin(image.bytes).bytes_without_debug == target.cubin_bytes)
        return std::string(image.bytes);
    }
  }
  throw Error("{} is gone or has changed since it was inspected; inspect it again", unit.name.file);
}

} // namespace culens
