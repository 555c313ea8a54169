#include "analyzer/model/run.h"
#include "analyzer/store/facts_cache.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

TEST(FactsCache, DropsTheLeastRecentlyUsed) {
  FactsCache cache(25);
  std::string loaded;
  for (const char name : std::string("abacab"))
    std::ignore = cache.get({name}, [&] {
      loaded += name;
      return UnitFacts{.kernels = std::vector<Kernel>(10)};
    });
  EXPECT_EQ(loaded, "abcb");
}

TEST(FactsCache, AnEditReachesNoOtherHolder) {
  FactsCache cache(25);
  const auto load = [] { return UnitFacts{.kernels = {{.registers = 32}}}; };
  HeldFacts edited(cache.get("a", load));
  edited.edit().kernels.front().registers = 64;
  EXPECT_EQ(edited->kernels.front().registers, 64);
  EXPECT_EQ(cache.get("a", load)->kernels.front().registers, 32);
}

} // namespace
} // namespace culens
