#include "analyzer/live/preview_session.h"

#include "analyzer/engine/engine.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/slicing/unit_text.h"
#include "analyzer/support/text.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace culens {
namespace {

const std::string header = R"(#pragma once
#define WIDTH 32
__device__ inline float twice(float x) { return 2 * x; }
template <int N>
__global__ void stage(float* data) {
  __shared__ float tile[N];
  tile[threadIdx.x] = twice(data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
)";

const std::string source = R"(#include "kérnels b.cuh"
#ifdef NEVER
#include "extra.h"
#endif
#include <cstdint> // After the user's macros.
#define ROWS 1
__global__ void fill(float* data) {
  __shared__ float row[ROWS * WIDTH];
  row[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x ^ 1];
}
__global__ void fill(int* data) { data[0] = __LINE__; }
__global__ void dynamic(float* data) { extern __shared__ __align__(32) float rest[]; *data = rest[1]; }
__global__ void padded(char* data) { __shared__ volatile char few[5]; few[*data] = 1; }
static __device__ __noinline__ float sum(const float* data, int stride) {
  float total = 0;
  for (int i = 0; i < 16; ++i) total = total * data[i * stride] + 1;
  return total;
}
__global__ void dense(float* data) { data[0] = sum(data, 1); }
__global__ void strided(float* data, int stride) { *data = sum(data, stride); }
__global__ void indirect(void (*call)(int)) { call(1); }
void launch(float* data) {
  stage<64><<<1, 64>>>(data);
  stage<128><<<1, 128>>>(data);
}
)";

/// One whole compile serves all tests.
class Previews : public testing::Test {
protected:
  struct Compiled {
    Compiled() {
      writeFile(root / "kérnels b.cuh", header);
      writeFile(root / "extra.h", "#undef WIDTH\n#define WIDTH 8\n");
      writeFile(root / "main.cu", source);
      const UnitQuery query{.paths = {root / "main.cu"}};
      unit = selectUnits(query, engine.project()).units.front();
      const std::int64_t run = engine.analyze({query, {.archs = archs, .device_only = true}}, never);
      facts = *engine.store().loadRun(run).units.front().facts;
    }

    TemporaryFolder folder;
    fs::path root = resolvePath(folder.path(), "/");
    Engine engine{root, root / "test.db"};
    std::vector<Arch> archs = parseArchs({"80", "90"});
    Cancellation never;
    UnitRequest unit;
    UnitFacts facts;
  };

  static Compiled& compiled() {
    static Compiled once;
    return once;
  }

  static PreviewSession::Buffers buffers(const std::map<std::string, std::string>& texts = {}) {
    Overlay::Texts shared;
    for (const auto& [name, text] : texts)
      shared[compiled().root / name] = std::make_shared<const std::string>(text);
    return std::make_shared<const Overlay>(std::move(shared));
  }

  /// Each result as `name arch shared`, in the order of arrival.
  std::vector<std::string> preview(const PreviewSession::Buffers& edited, const PreviewFocus& focus = {}) {
    std::vector<std::string> results;
    shown = compiled().facts;
    outcome = session.preview(edited, focus, compiled().never, [&](const Preview& preview) {
      preview.applyTo(shown);
      for (const Kernel& kernel : preview.kernels)
        results.push_back(kernel.name + " " + kernel.arch + " " +
                          std::to_string(kernel.shared_bytes.value_or(-1)));
    });
    return results;
  }

  void SetUp() override { ASSERT_EQ(compiled().facts.outcome.status, Status::ok); }

  static std::string load(const Digest& digest) { return compiled().engine.store().loadBlob(digest); }

  void settle() { ASSERT_TRUE(session.settle(compiled().facts, buffers(), compiled().never, load).empty()); }

  PreviewSession session{compiled().engine, compiled().root, compiled().unit, compiled().archs};
  PreviewOutcome outcome;
  UnitFacts shown;
};

using Results = std::vector<std::string>;

TEST_F(Previews, AnEditCompilesTheKernelsThatItReachesWithTheFocusFirst) {
  settle();
  EXPECT_EQ(preview(buffers({{"main.cu", source + "int host_only;\n"}})), Results());
  EXPECT_EQ(outcome.fallback, std::nullopt);

  const auto larger = std::ranges::find(compiled().facts.kernels, "stage<128>(float*)", &Kernel::name);
  EXPECT_EQ(preview(buffers({{"kérnels b.cuh", replaceAll(header, "tile[N];", "tile[2 * N];")}}),
                    {.kernel = larger->id, .arch = "sm_90"}),
            (Results{"stage<128>(float*) sm_90 1024", "stage<64>(float*) sm_90 512",
                     "stage<128>(float*) sm_80 1024", "stage<64>(float*) sm_80 512"}));
  EXPECT_EQ(std::ranges::find(shown.kernels, larger->id, &Kernel::id)->shared_bytes, 1024);
  EXPECT_EQ(preview(buffers({{"kérnels b.cuh", replaceAll(header, "2 * x", "3 * x")}})).size(), 4);

  const Results overloads = preview(buffers({{"main.cu", replaceAll(source, "ROWS 1", "ROWS 3")}}));
  EXPECT_EQ(std::ranges::count(overloads, "fill(float*) sm_90 384"), 1);

  EXPECT_EQ(preview(buffers({{"kérnels b.cuh", replaceAll(header, "2 * x", "2 *")}})), Results());
  EXPECT_TRUE(contains(outcome.fallback.value_or(""), "the slice for stage is of no use"));
  EXPECT_EQ(preview(buffers()), Results());
  EXPECT_EQ(session.counts().fallbacks, 1);
}

TEST_F(Previews, WhatOtherKernelsDoToTheFiguresIsNotLost) {
  settle();
  const std::string same_code = replaceAll(replaceAll(source, "] = 1;", "] = (1);"), "data, 1)", "data, (1))");
  EXPECT_EQ(preview(buffers({{"main.cu", same_code}})),
            (Results{"dense(float*) sm_80 0", "padded(char*) sm_80 32", "strided(float*, int) sm_80 0",
                     "dense(float*) sm_90 0", "padded(char*) sm_90 32", "strided(float*, int) sm_90 0"}));
  for (std::size_t index = 0; const Kernel& whole : compiled().facts.kernels) {
    const Kernel& previewed = shown.kernels.at(index++);
    EXPECT_EQ(std::tie(previewed.registers, previewed.shared_bytes, previewed.code_bytes),
              std::tie(whole.registers, whole.shared_bytes, whole.code_bytes))
        << whole.name;
  }

  EXPECT_EQ(preview(buffers({{"main.cu", replaceAll(source, "call(1)", "call(2)")}})), Results());
  EXPECT_TRUE(contains(outcome.fallback.value_or(""), "it calls through a pointer"));
  EXPECT_EQ(preview(buffers({{"kérnels b.cuh", replaceAll(header, "inline", "__noinline__")}})), Results());
  EXPECT_TRUE(contains(outcome.fallback.value_or(""), "twice is not inlined"));
}

TEST_F(Previews, ANewInstantiationTakesThePlaceOfTheOneThatIsGone) {
  settle();
  const auto has = [&](const char* name) { return std::ranges::count(shown.kernels, name, &Kernel::name); };
  EXPECT_EQ(preview(buffers({{"main.cu", replaceAll(source, "stage<64>", "stage<32>")}})),
            (Results{"stage<32>(float*) sm_80 128", "stage<32>(float*) sm_90 128"}));
  EXPECT_EQ(std::tuple(has("stage<32>(float*)"), has("stage<64>(float*)"), has("stage<128>(float*)")),
            std::tuple(2, 0, 2));

  EXPECT_EQ(preview(buffers({{"main.cu", source + "void* use = (void*)&stage<8>;"}})).size(), 2);
  EXPECT_EQ(std::tuple(has("stage<8>(float*)"), has("stage<32>(float*)"), has("stage<64>(float*)")),
            std::tuple(2, 0, 2));
  EXPECT_EQ(preview(buffers()), Results());
}

TEST_F(Previews, ANeighbourThatTheEditChangesIsPreviewedToo) {
  settle();
  const Results results = preview(buffers({{"main.cu", replaceAll(source, "__align__(32)", "__align__(64)")}}));
  EXPECT_EQ(results.front(), "dynamic(float*) sm_80 0");
  EXPECT_EQ(std::ranges::count(results, "padded(char*) sm_80 64"), 1);
  EXPECT_FALSE(outcome.others_may_differ);

  EXPECT_EQ(preview(buffers({{"main.cu", source + "__global__ void added() {}"}})), Results());
  EXPECT_TRUE(outcome.others_may_differ);
}

TEST_F(Previews, APreviewFarFromTheUnitIsShownOnlyIfTheEditIsTheCause) {
  const std::string long_code =
      "_Pragma(\"unroll\") for (int i = 1; i < 99; ++i) data[i * 64] *= data[i];\n  __syncthreads();";
  const auto edited = buffers({{"kérnels b.cuh", replaceAll(header, "__syncthreads();", long_code)}});
  settle();
  EXPECT_EQ(preview(edited).size(), 4);
  EXPECT_EQ(session.counts().compared, 4);
  EXPECT_FALSE(outcome.fallback);

  // As if the kernels before it had made cicc give it other code.
  UnitFacts other = compiled().facts;
  for (Kernel& kernel : other.kernels)
    if (kernel.name.starts_with("stage<64>"))
      kernel.code_bytes = 16384;
  PreviewSession doubting{compiled().engine, compiled().root, compiled().unit, compiled().archs};
  ASSERT_TRUE(doubting.settle(other, buffers(), compiled().never, load).empty());
  std::set<std::string> names;
  outcome = doubting.preview(edited, {}, compiled().never, [&](const Preview& preview) {
    for (const Kernel& kernel : preview.kernels)
      names.insert(kernel.name);
  });
  EXPECT_EQ(names, std::set<std::string>{"stage<128>(float*)"});
  EXPECT_EQ(outcome.fallback, "the slice for stage has other figures than the unit, even without the edit");
}

TEST_F(Previews, AKernelWhosePreviewWasWrongGetsNoOther) {
  settle();
  const auto edited = buffers({{"kérnels b.cuh", replaceAll(header, "tile[N];", "tile[2 * N];")}});
  ASSERT_EQ(preview(edited).size(), 4);
  UnitFacts whole = shown;
  whole.sources.clear();
  Kernel& odd = *std::ranges::find(whole.kernels, "stage<64>(float*)", &Kernel::name);
  odd.shared_bytes = 516;

  EXPECT_EQ(session.settle(whole, edited, compiled().never, load),
            Results{"stage<64> has 516 bytes of shared memory on sm_80, where its slice had 512; it is not "
                    "previewed again"});
  EXPECT_EQ(session.counts().compared, 4);
  EXPECT_EQ(session.counts().disagreements, 1);
  EXPECT_EQ(preview(buffers()), (Results{"stage<128>(float*) sm_80 512", "stage<128>(float*) sm_90 512"}));
  EXPECT_EQ(outcome.fallback, "a preview of stage was wrong before");
}

TEST_F(Previews, WhatWasStoppedIsCaughtUpWith) {
  Cancellation stop;
  stop.request();
  session.settle(compiled().facts, buffers(), stop, load);
  const auto edited = buffers({{"kérnels b.cuh", replaceAll(header, "2 * x", "3 * x")}});
  EXPECT_EQ(session.preview(edited, {}, stop, [](const Preview&) { ADD_FAILURE(); }).previewed, 0);
  EXPECT_EQ(preview(edited).size(), 4);
}

TEST_F(Previews, ASplicedTextIsThatOfAWholePreprocessing) {
  FileStates files;
  CompileContext context(nullptr, files, compiled().root, {.device_only = true}, compiled().never);
  Compilation compilation(context, makeInvocation(compiled().unit.command, {compiled().archs}));
  const PlannedStep& step = preprocessStepOf(compilation.plan, compilation.plan.targets.front());

  struct Edit {
    const char* file;
    std::string text;
    bool reads_headers;
  };
  const std::string as_on_windows = "\xEF\xBB\xBF" + replaceAll(replaceAll(source, "^ 1", "^\n\n2"), "\n", "\r\n");
  const std::vector<Edit> edits{
      {"main.cu", replaceAll(source, "ROWS 1", "ROWS 2"), false},
      {"main.cu", as_on_windows, false},
      {"kérnels b.cuh", replaceAll(header, "2 * x", "WIDTH\n* x + sizeof __FILE__"), false},
      {"kérnels b.cuh", replaceAll(header, "WIDTH 32", "WIDTH 64"), true},
      {"main.cu", replaceAll(source, "ifdef", "ifndef"), true},
      {"main.cu", source + "int counted = __COUNTER__;", true}};
  UnitText text(compilation, step);
  std::ignore = text.read(*buffers(), {});
  for (const Edit& edit : edits) {
    SCOPED_TRACE(edit.text);
    const auto edited = buffers({{edit.file, edit.text}});
    const std::string spliced = text.read(*edited, {});
    EXPECT_EQ(contains(readFile(*step.product), "struct __attribute__((device_builtin)) dim3") ||
                  contains(readFile(*step.product), "cudaError_t cudaMalloc"),
              edit.reads_headers);

    Command command = compilation.commandFor(step.arguments);
    edited->applyTo(command);
    ASSERT_TRUE(runProcess(command).succeeded());
    EXPECT_TRUE(isSameCode(spliced, readFile(*step.product)));
    if (edit.reads_headers)
      std::ignore = text.read(*buffers(), {});
  }
}

} // namespace
} // namespace culens
