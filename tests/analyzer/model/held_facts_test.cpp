#include "analyzer/model/run.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

TEST(HeldFacts, AnEditReachesNoOtherHolder) {
  const auto shared = std::make_shared<const UnitFacts>(UnitFacts{.kernels = {{.registers = 32}}});
  HeldFacts edited(shared);
  edited.edit().kernels.front().registers = 64;
  EXPECT_EQ(edited->kernels.front().registers, 64);
  EXPECT_EQ(shared->kernels.front().registers, 32);
}

} // namespace
} // namespace culens
