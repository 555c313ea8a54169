#include "analyzer/occupancy/gpus.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

std::string chosen(std::string_view gpu, std::string_view images) {
  std::vector<Arch> archs;
  for (const std::string_view name : split(images, ' '))
    archs.push_back(parseArch(name).value());
  const Arch* image = imageFor(gpuNamed(gpu), archs);
  return image != nullptr ? image->name() : "none";
}

TEST(Gpus, AreNamedAsPeopleAndNvidiaSmiNameThem) {
  for (const char* name : {"RTX 4090", "rtx4090", " RTX-4090 ", "NVIDIA GeForce RTX 4090 D"})
    EXPECT_EQ(gpuNamed(name), (Gpu{"RTX 4090", 89})) << name;
  EXPECT_EQ(gpuNamed("NVIDIA H100 80GB HBM3"), (Gpu{"H100", 90}));
  EXPECT_EQ(gpuNamed("NVIDIA A100-SXM4-40GB"), (Gpu{"A100", 80}));
  EXPECT_EQ(gpuNamed("Tesla T4"), (Gpu{"T4", 75}));
  EXPECT_EQ(gpuNamed("gtx1080ti"), (Gpu{"GTX 1080", 61}));
  EXPECT_EQ(gpuNamed("Quadro RTX 5000"), (Gpu{"Quadro RTX 5000", 75}));
  EXPECT_EQ(gpuNamed("NVIDIA RTX 5000 Ada Generation"), (Gpu{"RTX 5000 Ada", 89}));
  EXPECT_EQ(gpuNamed("NVIDIA Thor"), (Gpu{"Thor", 110}));
  EXPECT_EQ(gpuNamed("A10"), (Gpu{"A10", 86}));
  EXPECT_EQ(gpuNamed("H200"), (Gpu{"H200", 90}));
  EXPECT_EQ(gpuNamed("8.9"), (Gpu{"sm_89", 89}));
  EXPECT_EQ(gpuNamed("sm_90a"), (Gpu{"sm_90", 90}));
}

TEST(Gpus, AreNotGuessedFromASimilarName) {
  for (const char* name : {"", "A1000", "T400", "RTX 6000", "RTX 409", "compute_90", "MI300X", "NVIDIA"})
    EXPECT_THROW(std::ignore = gpuNamed(name), Error) << name;
}

TEST(Gpus, LoadMachineCodeOfTheirMajorVersionUpToTheirOwn) {
  EXPECT_EQ(chosen("RTX 4090", "sm_75 sm_80 sm_86 sm_90"), "sm_86");
  EXPECT_EQ(chosen("A100", "sm_75 sm_86 sm_90"), "none");
  EXPECT_EQ(chosen("T4", "sm_70"), "sm_70");
  EXPECT_EQ(chosen("RTX 5090", "sm_100"), "none");
}

TEST(Gpus, CompileTheNewestPtxOnlyWithoutMachineCode) {
  EXPECT_EQ(chosen("RTX 4090", "sm_80 compute_89"), "sm_80");
  EXPECT_EQ(chosen("H100", "compute_75 sm_80 compute_80 compute_100"), "compute_80");
  EXPECT_EQ(chosen("T4", "compute_80"), "none");
}

TEST(Gpus, KeepSpecificTargetsToOneChipOrFamily) {
  EXPECT_EQ(chosen("H100", "sm_90a sm_90"), "sm_90a");
  EXPECT_EQ(chosen("B200", "sm_90a compute_90a"), "none");
  EXPECT_EQ(chosen("B200", "sm_90a compute_90a compute_90"), "compute_90");
  EXPECT_EQ(chosen("B300", "sm_100a compute_100a"), "none");
  EXPECT_EQ(chosen("B300", "sm_100f"), "sm_100f");
  EXPECT_EQ(chosen("B300", "compute_100f"), "compute_100f");
  EXPECT_EQ(chosen("B200", "sm_103f compute_103f"), "none");
  EXPECT_EQ(chosen("RTX 5090", "sm_100f compute_100f"), "none");
  EXPECT_EQ(chosen("DGX Spark", "sm_120f"), "sm_120f");
}

TEST(Gpus, OfJetsonsShareNoMachineCodeWithOthers) {
  EXPECT_EQ(chosen("Jetson Orin", "sm_80 sm_86"), "none");
  EXPECT_EQ(chosen("Jetson Orin", "sm_80 compute_80"), "compute_80");
  EXPECT_EQ(chosen("Jetson Orin", "sm_87"), "sm_87");
  EXPECT_EQ(chosen("RTX 4090", "sm_87"), "none");
}

} // namespace
} // namespace culens
