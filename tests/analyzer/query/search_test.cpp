#include "analyzer/query/kernel_search.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Search : public testing::Test {
protected:
  Search() {
    for (const Kernel& kernel : kernels_)
      run_.kernels.push_back({.unit = &unit_, .kernel = &kernel});
    run_.kernels[0].occupancy = Occupancy{.dynamic_shared = 65536};
    run_.kernels[1].occupancy = Occupancy{.blocks_per_sm = 4, .fraction = 2.0 / 3};
    run_.kernels[2].occupancy = Occupancy{.blocks_per_sm = 2, .fraction = 0.5};
  }

  [[nodiscard]] std::string found(std::string_view text) const {
    const KernelSearch search(text, {&run_});
    std::vector<std::string> names;
    for (const KernelResult& result : run_.kernels)
      if (search.matches(result))
        names.push_back(result.kernel->name);
    return join(names, " ");
  }

  [[nodiscard]] std::string refusal(std::string_view text) const {
    try {
      return "found: " + found(text);
    } catch (const Error& failure) {
      return failure.what();
    }
  }

  Unit unit_{{"a.cu"}};
  std::vector<Kernel> kernels_{
      {.name = "many<100>", .registers = 64, .spill_stores = 0, .spill_loads = 0, .shared_bytes = 0},
      {.name = "many<2>", .registers = 32, .spill_stores = 1024, .spill_loads = 512, .shared_bytes = 1024},
      {.name = "block<int, float>", .registers = 16, .stack_bytes = 8, .code_bytes = 10240}};
  Assessment run_;
};

TEST_F(Search, TakesHeadingsAndTheStartOfAName) {
  for (const char* text :
       {"registers>60", "Regs>60", "reg > 60", "shared>16000", "shared_bytes>16000", "blocks/sm=0"})
    EXPECT_EQ(found(text), "many<100>") << text;
  for (const char* text : {"stack>0", "code>10000", "code>10,000", "occ=50%"})
    EXPECT_EQ(found(text), "block<int, float>") << text;
  EXPECT_EQ(found("many spill stores >= 1024"), "many<2>");
}

TEST_F(Search, TakesUnitsAndRoundedFigures) {
  for (const char* text : {"spills>1KiB", "spills > 1 kib many", "spills=1.5K", "spills=1536B", "occupancy=66.7%",
                           "occupancy=67%", "occupancy>=66.7", "occupancy>50%", "occupancy>0.5"})
    EXPECT_EQ(found(text), "many<2>") << text;
  for (const char* text : {"occupancy=66.6%", "occupancy=1", "spills=1KiB", "spills>1.5KiB", "regs>1k"})
    EXPECT_EQ(found(text), "") << text;
}

TEST_F(Search, TellsATemplateFromACondition) {
  EXPECT_EQ(found("many<"), "many<100> many<2>");
  EXPECT_EQ(found("many<1"), "many<100>");
  EXPECT_EQ(found("many<2> regs<40"), "many<2>");
  EXPECT_EQ(found("block<int, float>"), "block<int, float>");
  EXPECT_EQ(found("other<2>"), "");
}

TEST_F(Search, NamesWhatIsWrong) {
  for (const char* text : {"foo>3", "many foo < 3", "foo<3"})
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("'foo' is no figure"), HasSubstr("registers (regs), spills")));
  EXPECT_THAT(refusal("spill>0"), HasSubstr("spills, spill_stores, spill_loads"));
  EXPECT_THAT(refusal("regs=>3"), HasSubstr("compare with"));
  for (const char* text : {"spills>", "spills>many", "spills>5%", "spills>1,5k", "spills>nan"})
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("spills>1KiB"), Not(HasSubstr("quotes")))) << text;
}

TEST_F(Search, SortsNamesByTheirNumbersAndSharedMemoryAsListed) {
  sortKernels(run_.kernels, "name");
  EXPECT_EQ(found(""), "block<int, float> many<2> many<100>");
  sortKernels(run_.kernels, "shared");
  EXPECT_EQ(found(""), "many<100> many<2> block<int, float>");
}

} // namespace
} // namespace culens
