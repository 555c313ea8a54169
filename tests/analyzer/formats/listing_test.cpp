#include "analyzer/formats/listing.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

bool isNotTheToolkits(const std::string& file) { return !file.starts_with("/cuda/"); }

/// The chain is innermost first.
std::string userFileOf(const std::vector<std::string>& chain) {
  std::vector<SourceLine> origin;
  origin.reserve(chain.size());
  for (const std::string& file : chain)
    origin.push_back({file, 1});
  const SourceLine* line = userLineOf(origin, isNotTheToolkits);
  return line != nullptr ? line->file : "none";
}

TEST(UserLines, AreInTheProjectsOwnHeadersButInNoLibrary) {
  for (const char* own : {"src/util.cuh", "include/mine/util.cuh", "common/util.cuh", "src/include/util.cuh"})
    EXPECT_EQ(userFileOf({"/cuda/mma.h", own, "src/k.cu"}), own);
  for (const char* other : {"/opt/lib/copy.h", "third_party/lib/copy.h", "External/lib/copy.h",
                            "build/_deps/lib-src/copy.h", "src/lib/include/lib/copy.h"})
    EXPECT_EQ(userFileOf({other, "src/k.cu"}), "src/k.cu") << other;
  EXPECT_EQ(userFileOf({"/cuda/mma.h"}), "none");
}

TEST(UserLines, StayInTheKernelsPackageIfThatIsNotTheProject) {
  EXPECT_EQ(userFileOf({"/opt/lib/include/copy.h", "/home/app/util.h", "/home/app/k.cu"}), "/home/app/util.h");
  EXPECT_EQ(userFileOf({"vendor/lib/copy.h", "vendor/lib/k.cuh"}), "vendor/lib/copy.h");
  EXPECT_EQ(userFileOf({"vendor/lib/copy.h", "functor.cu", "vendor/lib/k.cuh"}), "functor.cu");
}

std::vector<std::string> linesWithSpills(const std::string& library_file, bool is_librarys, bool unfold) {
  const SourceLine toolkit{"/cuda/mma.h", 1};
  const SourceLine library{library_file, 2};
  const Listing listing{
      .sass = {{.origin = {toolkit, library, {"functor.cu", 3}, library}, .spill = SpillRole::store},
               {.origin = {toolkit, library}, .spill = SpillRole::store}}};
  Kernel kernel{.file = library_file};
  if (is_librarys)
    std::tie(kernel.use_file, kernel.use_line) = std::pair("main.cu", 9);
  std::vector<std::string> lines;
  for (const LineCost& cost : costByLine(listing, {kernel, isNotTheToolkits, unfold}))
    lines.push_back(cost.file + " " + std::to_string(cost.spill_stores.value_or(0)));
  return lines;
}

TEST(CostByLine, RollsALibrarysLinesUpToTheProjects) {
  using testing::ElementsAre;
  EXPECT_THAT(linesWithSpills("/library/gemm.h", false, false), ElementsAre("/library/gemm.h 1", "functor.cu 1"));
  EXPECT_THAT(linesWithSpills("/library/gemm.h", true, true), ElementsAre("/cuda/mma.h 2"));
  for (const char* library : {"/library/gemm.h", "include/library/gemm.h"})
    EXPECT_THAT(linesWithSpills(library, true, false), ElementsAre("functor.cu 1", "main.cu 1"));
}

} // namespace
} // namespace culens
