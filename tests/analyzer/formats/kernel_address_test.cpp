#include "analyzer/formats/kernel_address.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

TEST(KernelAddress, SpellsDemangledNamesAsSource) {
  EXPECT_EQ(kernelAddress("plain", true), "&plain");
  EXPECT_EQ(kernelAddress("a::(anonymous namespace)::k<(Type)2, 8ul>(int*)", false), "&a::k<(Type)2, 8ul>");
  EXPECT_EQ(kernelAddress("k(int (*)(int), Box&)", true), "(void (*)(int (*)(int), Box&))&k");
  EXPECT_EQ(kernelAddress("k<&add(float, float), &unsigned int to<float, int>(char const*), &table>()", false),
            "&k<&add, &to<float, int>, &table>");
}

TEST(KernelAddress, HasNoneForWhatCannotBeNamed) {
  EXPECT_EQ(kernelAddress("each<main::'lambda'(int)>(int)", false), std::nullopt);
  EXPECT_EQ(kernelAddress("each<run(int)::Local>(int)", false), std::nullopt);
}

} // namespace
} // namespace culens
