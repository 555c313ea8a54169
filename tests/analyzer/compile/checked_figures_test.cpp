#include "analyzer/extract/checked_figures.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

constexpr std::string_view usual_log = R"(ptxas info    : Compiling entry function 'k' for 'sm_80'
ptxas info    : Function properties for k
    1200 bytes stack frame, 1096 bytes spill stores, 88 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 2048 bytes smem, 360 bytes cmem[0]
ptxas info    : Function properties for f
    0 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
)";

std::pair<PtxasKernel, OptionalText> checked(const std::string& text) {
  const Cubin cubin{
      .functions = {{"k", {.is_kernel = true, .registers = 32, .frame_bytes = 1200, .shared_bytes = 2048}}}};
  PtxasLog log = parsePtxasLog(text);
  const OptionalText warning = checkAgainstCubin(log, cubin);
  return {log.kernels.back(), warning};
}

TEST(CheckedFigures, LeaveALogThatAgreesAsItIs) {
  const auto [kernel, warning] = checked(std::string(usual_log));
  EXPECT_EQ(warning, std::nullopt);
  EXPECT_EQ(kernel.frame.spill_stores, 1096);
}

TEST(CheckedFigures, AreRightOrAbsentHoweverTheLogIsWorded) {
  for (const auto& [from, to, keeps_spills] :
       {std::tuple("spill stores", "spilled out", false),
        {"4 bytes spill loads", "4 B reloaded", false},
        {"stack frame", "frame", false},
        {"1200 bytes stack frame, 1096", "1,200 bytes stack frame, 1,096", false},
        {"Compiling entry function", "Compiling kernel", false},
        {"Function properties for", "Properties of", false},
        {"bytes smem", "bytes shared", true},
        {"Used 32", "Uses 32", true}}) {
    SCOPED_TRACE(to);
    const auto [kernel, warning] = checked(replaceAll(usual_log, from, to));
    EXPECT_NE(warning, std::nullopt);
    EXPECT_EQ(kernel.registers, 32);
    EXPECT_EQ(kernel.shared_bytes, 2048);
    EXPECT_EQ(kernel.frame.stack_bytes, 1200);
    EXPECT_EQ(kernel.frame.spill_stores, keeps_spills ? Figure(1096) : std::nullopt);
  }
}

} // namespace
} // namespace culens
