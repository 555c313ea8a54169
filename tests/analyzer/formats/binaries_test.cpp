#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/binary/device_code.h"
#include "analyzer/formats/binary/kernel_image.h"
#include "analyzer/formats/binary/link_symbols.h"
#include "analyzer/support/error.h"
#include "analyzer/support/files.h"

#include <gmock/gmock.h>

// The expected values are what `cuobjdump -res-usage`, `-elf` and `-lelf -lptx` print for these recorded files.

namespace culens {
namespace {

std::string recordedBinary(const std::string& name) {
  return readFile(fs::path(CULENS_TESTS_DIR) / "fuzz/inputs" / name);
}

TEST(Cubins, StateTheirTargetAndFigures) {
  const Cubin finished = parseCubin(recordedBinary("cubin/cuda_13.cubin"));
  EXPECT_EQ(finished.arch.name(), "sm_90a");
  EXPECT_FALSE(finished.relocatable);
  const CubinFunction& tile = finished.functions.at("_Z4tileILi32EEvPfi");
  EXPECT_EQ(tile.registers, 24);
  EXPECT_EQ(tile.shared_bytes, 1152 - 1024);
  EXPECT_EQ(tile.constant_bytes, 540);
  EXPECT_EQ(finished.functions.at("_Z4stopv").stub, EvidenceKind::trap_only);

  const Cubin part = parseCubin(recordedBinary("cubin/cuda_12_relocatable.cubin"));
  EXPECT_EQ(part.arch.name(), "sm_80");
  EXPECT_TRUE(part.relocatable);
  EXPECT_EQ(part.functions.at("_Z4tileILi32EEvPfi").shared_bytes, 128);
  EXPECT_FALSE(part.functions.at("_Z4pickPfi").is_kernel);
}

TEST(Cubins, AreRefusedIfCutShort) {
  const std::string bytes = recordedBinary("cubin/cuda_13.cubin");
  for (std::size_t size = 0; size < bytes.size(); size += 97)
    EXPECT_THROW(std::ignore = parseCubin(bytes.substr(0, size)), Error) << size;
}

TEST(LinkSymbols, HaveWhatARelocatableCubinDefines) {
  const LinkSymbols symbols = readLinkSymbols(recordedBinary("cubin/cuda_12_relocatable.cubin"));
  EXPECT_THAT(symbols.defined, testing::IsSupersetOf({"_Z4stopv", "_Z4tileILi32EEvPfi"}));
  EXPECT_FALSE(symbols.defined.contains("_Z4pickPfi")); // It is static.
}

TEST(KernelImages, HaveParametersCalleesAndLiterals) {
  const std::string bytes = recordedBinary("cubin/cuda_12_relocatable.cubin");
  const KernelImages images = readKernelImages(bytes);
  const KernelImage& tile = images.at("_Z4tileILi32EEvPfi");
  EXPECT_EQ(tile.parameter_base, 0x160);
  EXPECT_THAT(tile.parameters, testing::ElementsAre(testing::FieldsAre(0, 8), testing::FieldsAre(8, 4)));
  EXPECT_EQ(images.at("_Z4stopv").parameter_base, 0x160);
  EXPECT_THAT(sectionsReachedFrom(images, "_Z4tileILi32EEvPfi"),
              testing::ElementsAre("_Z4tileILi32EEvPfi", "_Z4pickPfi"));
  EXPECT_THAT(sectionsReachedFrom(images, "absent"), testing::IsEmpty());
  EXPECT_EQ(images.at("_Z4pickPfi").constant_banks.at(2).size(), 8);
}

TEST(KernelImages, TakeTheKindsOfArgumentsFromTheName) {
  using enum ValueKind;
  const auto kinds = [](std::string_view name, std::size_t count) {
    std::vector<ValueKind> found;
    for (const KernelArgument& argument :
         numberedArguments({.parameters = std::vector<ParameterSlot>(count)}, name))
      found.push_back(argument.kind);
    return found;
  };
  EXPECT_THAT(kinds("k<(Mode)1, 2>(float const*, unsigned long, bool, double)", 4),
              testing::ElementsAre(pointer, integer, boolean, floating));
  EXPECT_THAT(kinds("k(Span<float*, 2>, Span<int>*, float (*)(int, int), int2)", 4),
              testing::ElementsAre(opaque, pointer, pointer, opaque));
  EXPECT_THAT(kinds("plain_c_name", 2), testing::ElementsAre(opaque, opaque));
}

TEST(Fatbins, GiveEachImageUnpacked) {
  const auto targets = [](const std::string& file) {
    const std::string bytes = recordedBinary("fatbin/" + file);
    const std::vector<DeviceCode> code = findDeviceCode(bytes);
    std::vector<std::string> found;
    for (const FatbinImage& image : code.at(0).fatbins.at(0)) {
      found.push_back(code.at(0).member.value_or("") + " " + image.arch.value_or(Arch()).name());
      EXPECT_THAT(std::string(unpackImage(image).bytes),
                  testing::HasSubstr(image.kind == FatbinImage::Kind::ptx ? ".entry" : ".text.k"));
    }
    return found;
  };
  EXPECT_THAT(targets("lz4.fatbin"), testing::UnorderedElementsAre(" compute_90", " sm_90a", " compute_90a"));
  EXPECT_THAT(targets("zstd.fatbin"), testing::UnorderedElementsAre(" compute_100", " sm_100f", " compute_100f"));
  EXPECT_THAT(targets("object.elf"), testing::ElementsAre(" compute_80"));
  EXPECT_THAT(targets("archive.ar"), testing::ElementsAre("a_member_with_a_long_name.o compute_80"));
}

} // namespace
} // namespace culens
