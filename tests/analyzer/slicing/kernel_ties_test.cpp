#include "analyzer/slicing/successors.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string entry(const std::string& name, const std::string& body = "", const std::string& bounds = "") {
  return ".visible .entry " + name + "()\n" + bounds + "{\n" + body + "\n\tret;\n}\n";
}

const std::string bounds = ".maxntid 256, 1, 1\n";
const std::string callee = ".func _Z3sumv()\n{\n\tret;\n}\n";
const std::string call = "\tcall.uni\n\t_Z3sumv,\n\t();";

/// The kernels of the slice for one kernel, with a star on those that only lead.
std::vector<std::string> sliceFor(const KernelTies& ties, const std::string& name) {
  std::vector<std::string> names;
  for (const SliceOrder::Member& member : ties.orderFor({{name, name}}).kernels)
    names.push_back(member.name.full + (member.leads_only ? "*" : ""));
  return names;
}

TEST(KernelTies, AKernelWithoutBoundsNeedsTheLastOneWithBoundsBeforeIt) {
  const KernelTies ties(entry("a") + entry("b", "", bounds) + entry("c", "", bounds) + entry("d"), false);
  EXPECT_THAT(sliceFor(ties, "a"), ElementsAre("a"));
  EXPECT_THAT(sliceFor(ties, "c"), ElementsAre("c"));
  EXPECT_THAT(sliceFor(ties, "d"), ElementsAre("c*", "d"));
  EXPECT_THAT(ties.doubtAbout(KernelTies(entry("d") + entry("c", "", bounds), false), {{"d", "d"}}).value_or(""),
              HasSubstr("in another order"));
}

TEST(KernelTies, CalleesAndArraysTieKernelsInAChain) {
  const std::string use = "\tmov.u32 %r1, flags;";
  const std::string ptx = ".shared .align 1 .b8 flags[37];\n" + callee + entry("a", call) + entry("b") +
                          entry("c", call + use) + entry("d", use);
  EXPECT_THAT(sliceFor(KernelTies(ptx, false), "a"), ElementsAre("a", "c", "d"));
  EXPECT_THAT(sliceFor(KernelTies(ptx, false), "b"), ElementsAre("b"));
  // With -rdc, other units may call the function, so cicc does not fit it to these calls.
  EXPECT_THAT(sliceFor(KernelTies(ptx, true), "a"), ElementsAre("a"));
}

TEST(KernelTies, ANewCalleeRaisesDoubt) {
  const KernelTies unit(entry("a") + entry("b"), false);
  EXPECT_THAT(unit.doubtAbout(KernelTies(callee + entry("a", call), false), {{"a", "a"}}).value_or(""),
              HasSubstr("sum is not inlined"));
  EXPECT_EQ(unit.doubtAbout(KernelTies(entry("a"), false), {{"a", "a"}}), std::nullopt);
}

TEST(Successors, ANewInstantiationTakesThePlaceOfTheOneMostLikeIt) {
  const auto kernels = [](const std::vector<std::string>& names) {
    std::vector<ReadableName> list;
    list.reserve(names.size());
    for (const std::string& name : names)
      list.push_back({name + "(int)", name.substr(0, 1)});
    return list;
  };
  std::vector<std::string> found;
  for (const Successor& successor :
       findSuccessors(kernels({"k<float, 8>", "k<double, 8>", "k<int, 1>", "j<1>"}),
                      kernels({"k<double, 16>", "k<float, 16>", "k<int, 1>", "k<int, 2>", "n<1>", "p"})))
    found.push_back(successor.name.full + (successor.replaces ? " for " : " beside ") + successor.predecessor);
  EXPECT_THAT(found,
              ElementsAre("k<double, 16>(int) for k<double, 8>(int)", "k<float, 16>(int) for k<float, 8>(int)",
                          "k<int, 2>(int) beside k<int, 1>(int)"));
}

} // namespace
} // namespace culens
