#include "analyzer/formats/code_patterns.h"
#include "analyzer/formats/kernel_directives.h"
#include "analyzer/support/files.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

constexpr std::string_view tile_symbol = "_Z4tileILi32EEvPfi";

/// What nvcc 12.6 wrote for a recursive function `pick`, a kernel `tile` that calls it in a loop, and `stop`.
std::string recordedPtx() { return readFile(fs::path(CULENS_TESTS_DIR) / "fuzz/inputs/ptx/kernels.ptx"); }

class RecordedPtx : public testing::TestWithParam<const char*> {
protected:
  std::string text = replaceAll(recordedPtx(), "\n", GetParam());
  PtxModule module = parsePtxModule(text);
};
INSTANTIATE_TEST_SUITE_P(LineEnds, RecordedPtx, testing::Values("\n", "\r\n"));

TEST_P(RecordedPtx, ListsFunctionsWithTheirBounds) {
  EXPECT_EQ(module.target, "sm_80");
  EXPECT_THAT(module.files, ElementsAre(testing::Pair(1, "/project/seed.cu")));
  ASSERT_EQ(module.functions.size(), 3);
  EXPECT_FALSE(module.find("_Z4pickPfi")->is_kernel);
  const PtxFunction& tile = *module.find(tile_symbol);
  EXPECT_TRUE(tile.is_kernel);
  EXPECT_EQ(tile.max_threads, 32);
  EXPECT_EQ(tile.min_blocks, 2);
  EXPECT_EQ(tile.required_threads, std::nullopt);
  EXPECT_THAT(std::string(splitLines(text).at(tile.first_line - 1)),
              testing::StartsWith(".visible .entry _Z4tile"));
  EXPECT_EQ(module.functionAt(tile.last_line), &tile);
  EXPECT_EQ(module.functionAt(1), nullptr);
}

TEST_P(RecordedPtx, GivesInstructionsTheirLinesAndLoops) {
  const std::vector<Instruction> listing = listPtx(module, *module.find(tile_symbol));
  const auto first = [&](std::string_view opcode) {
    return *std::ranges::find(listing, opcode, &Instruction::opcode);
  };
  EXPECT_THAT(first("st.shared.f32").origin, ElementsAre(SourceLine{"/project/seed.cu", 6}));
  EXPECT_EQ(first("st.shared.f32").loop_depth, 1);
  EXPECT_EQ(first("ld.shared.f32").loop_depth, 0);
  EXPECT_THAT(first("ld.const.f32").origin, testing::IsEmpty()); // Its line is 0.
  EXPECT_EQ(first("call.uni").text, "call.uni (retval0), _Z4pickPfi, ( param0, param1 )");
  EXPECT_EQ(listing.back().function, "_Z4pickPfi");
}

TEST_P(RecordedPtx, ShowsLocalArraysDoublesRecursionAndStubs) {
  std::vector<EvidenceKind> kinds;
  for (const Evidence& evidence :
       findPtxPatterns(module, *module.find(tile_symbol), [](const std::string&) { return true; })) {
    kinds.push_back(evidence.kind);
    EXPECT_EQ(evidence.line, 2);
  }
  EXPECT_THAT(kinds, ElementsAre(EvidenceKind::local_array, EvidenceKind::double_math, EvidenceKind::recursion));
  EXPECT_EQ(findStub(*module.find("_Z4stopv")), EvidenceKind::trap_only);
  EXPECT_EQ(findStub(*module.find(tile_symbol)), std::nullopt);
}

TEST(Ptx, CutAnywhereKeepsExactlyTheFunctionsThatAreWhole) {
  const std::string text = recordedPtx();
  const PtxModule whole = parsePtxModule(text);
  for (std::size_t size = 0; size < text.size(); size += 7)
    EXPECT_EQ(std::ssize(parsePtxModule(std::string_view(text).substr(0, size)).functions),
              std::ranges::count_if(whole.functions, [&](const PtxFunction& function) {
                return function.text.end() <= text.data() + size;
              }));
}

TEST(Ptx, TakesNoBraceFromACommentOrAString) {
  const PtxModule module = parsePtxModule(R"(.file 1 "a}.cu"
    .entry one() { /* } */ .pragma "}"; // }
      ret; }
    .entry two() .reqntid 16, 8 { ret; })");
  ASSERT_EQ(module.functions.size(), 2);
  EXPECT_EQ(parsePtxBody(module.functions[0]).instructions.size(), 1);
  EXPECT_EQ(module.functions[1].required_threads, 128);
}

std::string loopDepthsOf(const std::string& body) {
  const std::string text = ".entry k() {" + body + "}";
  std::string depths;
  for (const PtxInstruction& instruction : parsePtxBody(parsePtxModule(text).functions.at(0)).instructions)
    depths += std::to_string(instruction.loop_depth);
  return depths;
}

TEST(PtxLoops, AreTheBlocksThatComeBackWhereverTheyLie) {
  EXPECT_EQ(loopDepthsOf("mov; A: add; B: mul; @%p bra B; @%q bra A; ret;"), "012210");
  EXPECT_EQ(loopDepthsOf("A: add; bra.uni A;"), "11");
  // A cold path that lies after the end, and goes back to the rest.
  EXPECT_EQ(loopDepthsOf("@%p bra Cold; Rest: add; ret; Cold: mul; bra.uni Rest;"), "00000");
  // A way out of a loop that lies in its middle.
  EXPECT_EQ(loopDepthsOf("A: @%p bra B; st; ret; B: bra.uni A;"), "1001");
  EXPECT_EQ(loopDepthsOf("T: .branchtargets A, B; brx.idx %r, T; A: ret; B: add; @%p bra B; ret;"), "00110");
}

TEST(PtxLoops, KeepTheLabelsOfInlineAssemblyApart) {
  const std::string wait = "{ Wait: ld; @%p bra Done; bra Wait; Done: } ";
  EXPECT_EQ(loopDepthsOf(wait + "add;" + wait + "ret;"), "11101110");
}

TEST(Ptx, TakesCallersFromACommentIfNoDirectiveNamesThem) {
  const PtxModule module = parsePtxModule(R"(.entry k() {
    .loc 2 263 15 // standard.py:263:15 @[ standard.py:293 @[ my kernels.py:24:44 @[ unknown.py:1:1 ] ] ]
    ret; }
    .file 1 "/app/my kernels.py"
    .file 2 "/lib/standard.py")");
  EXPECT_THAT(listPtx(module, module.functions.at(0)).at(0).origin,
              ElementsAre(FieldsAre("/lib/standard.py", 263), FieldsAre("/lib/standard.py", 293),
                          FieldsAre("/app/my kernels.py", 24)));
}

TEST(LaunchDirectives, GiveTheClusterTheRolesAndWhoUsesDynamicSharedMemory) {
  const std::string text = R"(.extern .shared .align 16 .b8 pool[];
    .extern .shared .align 4 .b8 elsewhere[64];
    .func helper() { ld.shared.u32 %r1, [pool+4]; ret; }
    .entry roles() .reqnctapercluster 2 .maxclusterrank 8 {
      setmaxnreg.inc.sync.aligned.u32 232; setmaxnreg.dec.sync.aligned.u32 40; call.uni helper, (); ret; }
    .entry plain() { mov.u32 %r1, pool2; mov.u32 %r2, elsewhere; ret; })";
  const PtxModule module = parsePtxModule(text);
  const auto read = [&](std::string_view name) {
    Kernel kernel;
    readLaunchDirectives(module, *module.find(name), dynamicSharedArrays(text), kernel);
    return kernel;
  };
  EXPECT_THAT(read("roles").required_cluster, ElementsAre(2, 1, 1));
  EXPECT_EQ(read("roles").max_cluster_blocks, 8);
  EXPECT_THAT(read("roles").role_registers, ElementsAre(40, 232));
  EXPECT_EQ(read("roles").uses_dynamic_shared, true);
  EXPECT_EQ(read("plain").uses_dynamic_shared, false);
  EXPECT_THAT(read("plain").required_cluster, testing::IsEmpty());
}

TEST(Ptx, FollowsAChainOfInlining) {
  const PtxModule module = parsePtxModule(R"(.entry k() {
    .loc 1 30 3
    .loc 2 20 5, function_name $L__a, inlined_at 1 30 3
    .loc 2 10 7, function_name $L__b, inlined_at 2 20 5
    ret; }
    .file 1 "k.cu"
    .file 2 "lib.h")");
  const std::vector<SourceLine> origin = listPtx(module, module.functions.at(0)).at(0).origin;
  EXPECT_THAT(origin, ElementsAre(FieldsAre("lib.h", 10), FieldsAre("lib.h", 20), FieldsAre("k.cu", 30)));
  EXPECT_EQ(userLineOf(origin, [](const std::string& file) { return file == "k.cu"; }), &origin.back());
}

} // namespace
} // namespace culens
