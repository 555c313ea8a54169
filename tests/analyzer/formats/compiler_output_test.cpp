#include "analyzer/formats/binary/link_symbols.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/names.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/formats/time_trace.h"
#include "analyzer/support/files.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

class RecordedLog : public testing::TestWithParam<const char*> {
protected:
  static std::string text() {
    return readFile(fs::path(CULENS_TESTS_DIR) / "recordings" / GetParam() / "log.txt");
  }
};
INSTANTIATE_TEST_SUITE_P(Toolkits, RecordedLog, testing::Values("12.6", "13.0"));

TEST_P(RecordedLog, GivesEachKernelAndCalleeItsOwnFigures) {
  const std::string whole = text();
  const std::vector<std::string_view> logs = splitPtxasLogs(whole);
  ASSERT_EQ(logs.size(), 2);
  for (const std::string_view part : logs) {
    const PtxasLog log = parsePtxasLog(part);
    ASSERT_EQ(log.kernels.size(), 2);
    for (const PtxasKernel& kernel : log.kernels) {
      // What the source dictates: 2,048 threads share 65,536 registers, and the tile is 256 floats.
      const bool tight = readableName(kernel.mangled).family == "tight";
      const std::string_view block = part.substr(part.find("entry function '" + kernel.mangled));
      EXPECT_THAT(kernel.registers, testing::Optional(testing::Le(32)));
      EXPECT_EQ(std::to_string(kernel.registers.value_or(0)), between(block, "Used ", " registers"));
      EXPECT_EQ(std::to_string(kernel.frame.spill_stores.value_or(-1)), between(block, "frame, ", " bytes spill"));
      EXPECT_EQ(std::to_string(kernel.frame.spill_loads.value_or(-1)), between(block, "stores, ", " bytes spill"));
      EXPECT_EQ(kernel.frame.spill_stores > 0, tight);
      EXPECT_EQ(kernel.shared_bytes, tight ? 0 : 1024);
      EXPECT_EQ(kernel.barriers, tight ? 0 : 1);
    }
    ASSERT_EQ(log.functions.size(), 1);
    EXPECT_EQ(readableName(log.functions[0].after_kernel).family, "tiled");
    EXPECT_EQ(log.global_bytes, 4);
  }
}

TEST_P(RecordedLog, HasTheWarningAndNoStatisticAmongItsMessages) {
  const std::vector<Diagnostic> messages = parseDiagnostics(text());
  ASSERT_FALSE(messages.empty());
  for (const Diagnostic& message : messages) {
    EXPECT_EQ(message.severity, Severity::warning);
    EXPECT_EQ(message.file, "sample.cu");
    EXPECT_EQ(message.line, 14);
    EXPECT_EQ(message.code, "177");
  }
}

TEST(Diagnostics, AreReadInEachToolsForm) {
  const std::vector<Diagnostic> messages =
      parseDiagnostics("my dir/k.cu(3): error: identifier \"x\" is undefined\r\n"
                       "      x = 1;\r\n"
                       "ptxas k.ptx, line 20; error   : Feature 'wgmma' not supported\n"
                       "k.cu:7:2: warning: unused variable\n"
                       "k.cu:1:1: note: declared here\n"
                       "nvcc fatal   : Unknown option '-x1'\n"
                       "1 error detected in the compilation of \"k.cu\".\n");
  std::vector<std::tuple<Severity, OptionalText, Figure, Figure>> places;
  places.reserve(messages.size());
  for (const Diagnostic& message : messages)
    places.emplace_back(message.severity, message.file, message.line, message.column);
  using testing::FieldsAre;
  ASSERT_THAT(places, testing::ElementsAre(FieldsAre(Severity::error, "my dir/k.cu", 3, std::nullopt),
                                           FieldsAre(Severity::error, "k.ptx", 20, std::nullopt),
                                           FieldsAre(Severity::warning, "k.cu", 7, 2),
                                           FieldsAre(Severity::error, std::nullopt, std::nullopt, std::nullopt)));
  EXPECT_EQ(messages[0].message, "identifier \"x\" is undefined");
  EXPECT_EQ(messages[0].detail, "      x = 1;\n");
  EXPECT_EQ(messages[2].detail, "k.cu:1:1: note: declared here\n");
}

TEST(Diagnostics, KeepAnErrorThatFollowsAFloodOfWarnings) {
  std::string output;
  for (int line = 1; line <= 1100; ++line)
    output += "k.cu(" + std::to_string(line) + "): warning #177-D: unused\n";
  const std::vector<Diagnostic> messages = parseDiagnostics(output + "k.cu(1): error: the cause\n");
  EXPECT_LT(messages.size(), 1100);
  EXPECT_EQ(messages.back().message, "the cause");
}

TEST(Names, DropWhatChangesBetweenBuilds) {
  EXPECT_EQ(readableName("__nv_static_24__c2de202b_4_a_cu__Z1kPfi__Z2stPf").full, "st(float*)");
  EXPECT_EQ(readableName("_ZN3cub21CUB_300001_SM_800_9001kIiEEvv").full, "cub::k<int>()");
  EXPECT_EQ(readableName("plain_c_name").family, "plain_c_name");
}

TEST(Stub, NamesKernelsWhoseTypesHaveCommas) {
  EXPECT_THAT(registeredKernels(
                  "f(); __cudaRegisterEntry(__T2, ((void ( *)(float *, int))k), _Z1kPfi, (-1)); g(a, b, c, d);"),
              testing::ElementsAre("_Z1kPfi"));
}

TEST(TimeTrace, CountsNestedTimeOnce) {
  const std::vector<FrontEndCost> costs = parseTimeTrace(R"({"traceEvents": [
    {"name": "InstantiateClass", "ts": 0, "dur": 5000, "args": {"detail": "Fib<3>"}},
    {"name": "InstantiateClass", "ts": 1000, "dur": 2000, "args": {"detail": "Fib<2>"}},
    {"name": "Source", "ph": "b", "ts": 100, "args": {"detail": "a.h"}}, {"name": "Source", "ph": "e", "ts": 3100}]})");
  ASSERT_EQ(costs.size(), 2);
  EXPECT_THAT(costs[0], testing::FieldsAre(CostKind::instantiation, "Fib", 2, 5.0));
  EXPECT_THAT(costs[1], testing::FieldsAre(CostKind::header, "a.h", 1, 3.0));
}

} // namespace
} // namespace culens
