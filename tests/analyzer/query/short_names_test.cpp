#include "analyzer/query/kernel_pattern.h"
#include "analyzer/query/short_names.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <deque>
#include <random>
#include <set>

namespace culens {
namespace {

using testing::ElementsAre;

class ShortNames : public testing::Test {
protected:
  void add(const std::string& name, OptionalText parameters = {}, OptionalText alias = {}) {
    const std::string family = name.substr(0, name.find_first_of("<("));
    kernels_.push_back({.id = fmt::format("{:06x}abcdef", kernels_.size()),
                        .name = name,
                        .family = family,
                        .alias = std::move(alias),
                        .template_arguments = std::move(parameters)});
  }

  /// Also holds each name to finding its own kernel alone, and to matching it in culens.toml.
  std::vector<std::string> shortNames() {
    std::vector<KernelResult> results;
    results.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_)
      results.push_back({.kernel = &kernel});
    giveShortNames(results);
    std::vector<std::string> names;
    for (const KernelResult& result : results) {
      const std::string& name = names.emplace_back(
          result.short_name.text().empty() ? withoutParameters(result.kernel->name) : result.short_name.text());
      EXPECT_THAT(findKernels(results, name), ElementsAre(testing::Field(&KernelResult::kernel, result.kernel)))
          << name;
      EXPECT_TRUE(matchesKernel(name, *result.kernel)) << name;
    }
    return names;
  }

  std::deque<Kernel> kernels_;
};

TEST_F(ShortNames, LeaveAShortNameAlone) {
  add("gemm<float, 128>(float*)", "gemm=T,N");
  add("gemm<float, 64>(float*)", "gemm=T,N");
  add("copy(float*)");
  add("copy(int*)");
  add("(anonymous namespace)::scale(float*)");
  kernels_.back().family = "(anonymous namespace)::scale";
  EXPECT_THAT(shortNames(),
              ElementsAre("gemm<float, 128>", "gemm<float, 64>", "copy(float*)", "copy(int*)", "scale"));
}

TEST_F(ShortNames, KeepOnlyTheArgumentsThatDiffer) {
  for (const auto& [size, causal] : {std::pair(64, true), {64, false}, {128, true}, {128, false}})
    add(fmt::format("fa::flash<fa::Traits<{}, 128, 4, lib::half_t>, false, {}, true>(fa::Params)", size, causal),
        "flash=Traits,Is_dropout,Is_causal,Is_even;Traits=kHeadDim_,kBlockM_,kNWarps_,Element");
  EXPECT_THAT(shortNames(),
              ElementsAre("flash<kHeadDim=64, Is_causal=true>", "flash<kHeadDim=64, Is_causal=false>",
                          "flash<kHeadDim=128, Is_causal=true>", "flash<kHeadDim=128, Is_causal=false>"));
  EXPECT_TRUE(matchesKernel("flash<Is_causal = true>", kernels_[2]));
  EXPECT_FALSE(matchesKernel("flash<Is_causal=true>", kernels_[1]));
  EXPECT_FALSE(matchesKernel("flash<128>", kernels_[1]));
}

TEST_F(ShortNames, UseTheAliasAndPrintWrappedNumbers) {
  const char* parameters = "entry=Op;Universal=Tile,Stages;tuple=T...;C=v";
  for (const int rows : {64, 128})
    add(fmt::format("lib::entry<lib::Universal<cute::tuple<cute::C<{}>, cute::C<32u>>, cute::C<3>>>(lib::Params)",
                    rows),
        parameters, "Gemm");
  add("lib::entry<lib::Universal<cute::tuple<cute::C<8>, cute::C<8>>, cute::C<5>>>(lib::Params)", parameters,
      "Small");
  add("lib::reference::Gemm<lib::TensorRef<float, lib::RowMajor>, float>(int)");
  EXPECT_THAT(shortNames(), ElementsAre("Gemm<Tile=tuple<64, 32>>", "Gemm<Tile=tuple<128, 32>>", "Small",
                                        "reference::Gemm<...>"));
}

TEST_F(ShortNames, NameEnumerators) {
  add("mul<(data_type)2, 64>(float*)", "mul=type,width;(data_type)2=DATA_TYPE_Q4");
  add("mul<(data_type)8, 64>(float*)", "mul=type,width;(data_type)8=DATA_TYPE_Q8");
  add("mask<(ops::Kind)1, true>(float*)", "mask=kind,check;(Kind)1=causal");
  EXPECT_THAT(shortNames(), ElementsAre("mul<type=Q4>", "mul<type=Q8>", "mask<kind=causal, check=true>"));
  EXPECT_TRUE(matchesKernel("mul<type=2>", kernels_[0]));
  EXPECT_FALSE(matchesKernel("mul<type=2>", kernels_[1]));
}

TEST_F(ShortNames, NameAFunctionWithoutItsResultAndParameters) {
  add("rows<&void unpack_q4<float>(void const*, float*)>(float*)", "rows=unpack");
  add("rows<&void unpack_q8<float>(void const*, float*)>(float*)", "rows=unpack");
  EXPECT_THAT(shortNames(), ElementsAre("rows<unpack=unpack_q4<float>>", "rows<unpack=unpack_q8<float>>"));
}

TEST_F(ShortNames, NeedNoSource) {
  add("some::library::transform<some::library::Add, (some::Mode)1, &plus(int, int)>(int)");
  add("some::library::transform<some::library::Add, (some::Mode)2, &plus(int, int)>(int)");
  add("some::library::transform<some::library::Add, (some::Mode)2, &minus(int, int)>(int)");
  add("some::library::transform<some::library::Add, (some::Mode)2, &minus(int, int)>(long)");
  EXPECT_THAT(shortNames(), ElementsAre("transform<..., 1>", "transform<..., 2, plus>",
                                        "transform<..., 2, minus>#000002", "transform<..., 2, minus>#000003"));
}

TEST_F(ShortNames, KeepAllThatDiffersAmongTheVariantsOfAJit) {
  add("matmul<tile=128x128x32, warps=4, stages=3, split=1>");
  add("matmul<tile=256x256x32, warps=8, stages=3, split=1>");
  add("layer_norm_forward<tile=1024, warps=4, stages=3>");
  for (Kernel& kernel : kernels_)
    kernel.mangled = kernel.family;
  EXPECT_THAT(shortNames(), ElementsAre("matmul<tile=128x128x32, warps=4>", "matmul<tile=256x256x32, warps=8>",
                                        "layer_norm_forward"));
}

TEST_F(ShortNames, AreDistinctForRandomTypes) {
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  const std::function<std::string(int)> type = [&](int depth) -> std::string {
    constexpr std::array leaves{"1", "2u", "true", "float const*", "a::Tag", "b::Tag", "main::'lambda'(int)"};
    if (depth == 0 || random() % 3 == 0)
      return leaves.at(random() % leaves.size());
    std::string text = fmt::format("n::T{}<{}", random() % 2, type(depth - 1));
    for (auto more = random() % 3; more > 0; --more)
      text += ", " + type(depth - 1);
    return text + ">";
  };
  std::set<std::string> names;
  while (names.size() < 60)
    names.insert(fmt::format("some::very::long::name::space::kernel<{}, {}>()", type(3), type(2)));
  for (const std::string& name : names)
    add(name, "kernel=A,B;T0=X,Rest...;T1=,Y");
  const std::vector<std::string> shown = shortNames();
  EXPECT_EQ(std::set(shown.begin(), shown.end()).size(), names.size());
}

} // namespace
} // namespace culens
