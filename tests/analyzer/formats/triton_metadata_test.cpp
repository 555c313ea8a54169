#include "analyzer/formats/triton_metadata.h"
#include "analyzer/support/files.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::Pair;

std::string recordedByTriton(const std::string& entry, const std::string& file) {
  for (const auto& folder : fs::directory_iterator(CULENS_TESTS_DIR "/recordings/triton/cache"))
    if (folder.path().filename().string().starts_with(entry))
      return readFile(folder.path() / file);
  return "";
}

TEST(TritonMetadata, HasTheLaunch) {
  const TritonMetadata metadata = parseTritonMetadata(recordedByTriton("KCIL", "matmul.json")).value();
  EXPECT_EQ(metadata.name, "matmul");
  EXPECT_EQ(metadata.warps, 8);
  EXPECT_EQ(metadata.stages, 2);
  EXPECT_EQ(metadata.cluster_blocks, 1);
}

TEST(TritonMetadata, IsAbsentForOtherJson) {
  for (const char* text :
       {"", "[1]", R"({"name": "k", "num_warps": 4})", R"({"name": 1, "num_warps": 4, "shared": 0})",
        R"({"name": "k", "num_warps": 0, "shared": 0})", R"({"name": "k", "num_warps": 4, "shared": -1})"})
    EXPECT_FALSE(parseTritonMetadata(text)) << text;
}

TEST(TritonIr, GivesTheParametersAndTheTile) {
  const TritonSignature matmul = parseTritonIr(recordedByTriton("KCIL", "matmul.ttir"));
  EXPECT_THAT(matmul.parameters,
              testing::ElementsAre(Pair("a", ValueKind::pointer), Pair("b", ValueKind::pointer),
                                   Pair("c", ValueKind::pointer), Pair("k", ValueKind::integer)));
  EXPECT_EQ(matmul.tile, "256x256x32");
  EXPECT_EQ(matmul.element_types, "f16+f32");
  EXPECT_EQ(parseTritonIr(recordedByTriton("NSLE", "column_sum.ttir")).tile, "256");
}

} // namespace
} // namespace culens
