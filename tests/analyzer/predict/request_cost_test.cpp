#include "analyzer/predict/lane_picture.h"
#include "analyzer/predict/program/request_cost.h"

#include <fstream>
#include <gmock/gmock.h>
#include <sstream>

namespace culens::predict {
namespace {

Request strided(int width, int stride, Service service = Service::load, int run = 1) {
  Request request{.active = all_lanes, .width = width, .service = service};
  for (int lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = static_cast<std::uint32_t>(lane / run * stride);
  return request;
}

TEST(RequestCost, IsWhatAnH100Counted) {
  std::ifstream file(CULENS_TESTS_DIR "/predictions/h100_requests.txt");
  int rows = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#'))
      continue;
    std::istringstream words(line);
    std::string operation;
    Request request;
    int counted = 0;
    words >> operation >> request.width >> counted;
    for (int lane = 0; lane < warp_size; ++lane)
      if (std::string offset; words >> offset && offset != "-") {
        request.addresses[lane] = static_cast<std::uint32_t>(std::stoul(offset));
        request.active |= lane_bits[lane];
      }
    request.service = operation.ends_with("load") ? Service::load : Service::plain;
    if (operation == "ldmatrix")
      request = matrixRequest(request.addresses, request.width);
    EXPECT_EQ((operation.starts_with("global") ? globalCost(request) : sharedCost(request)).cost, counted) << line;
    ++rows;
  }
  EXPECT_EQ(rows, 1590);
}

TEST(RequestCost, AtomicsOnOneAddressTakeTurnsAsOnAnH100) {
  EXPECT_EQ(sharedCost(strided(4, 4, Service::one_by_one, 4)).cost, 4);
  EXPECT_EQ(sharedCost(strided(4, 8, Service::one_by_one, 2)).cost, 2);
  EXPECT_EQ(sharedCost(strided(8, 8, Service::one_by_one, 4)).cost, 8);
  EXPECT_EQ(sharedCost(strided(8, 8, Service::one_by_one, 32)).cost, 32);
}

TEST(RequestCost, AGlobalLoadTakesTheCyclesThatWereTimedInAnH100sCache) {
  for (const auto& [width, stride, cycles] : std::vector<std::array<int, 3>>{{4, 8, 2},
                                                                             {4, 64, 16},
                                                                             {4, 132, 8},
                                                                             {4, 4096, 32},
                                                                             {4, 4100, 8},
                                                                             {8, 16, 4},
                                                                             {16, 16, 4},
                                                                             {16, 4112, 8}})
    EXPECT_EQ(globalCost(strided(width, stride)).wavefronts, cycles) << width << " bytes, " << stride << " apart";
}

Access accessWith(MemorySpace space, int stride) {
  Access access{.space = space, .width = 4};
  for (int lane = 0; lane < warp_size; ++lane)
    access.lanes.emplace_back(lane * stride);
  return access;
}

TEST(LanePicture, HasARowForEachWavefront) {
  EXPECT_THAT(lanePicture(accessWith(MemorySpace::shared, 8)),
              testing::ElementsAre("bank          0       8       16      24    31",
                                   "wavefront 1   █·█·█·█·█·█·█·█·█·█·█·█·█·█·█·█·  lanes 0-15",
                                   "wavefront 2   █·█·█·█·█·█·█·█·█·█·█·█·█·█·█·█·  lanes 16-31"));
  EXPECT_EQ(lanePicture(accessWith(MemorySpace::shared, 128)).back(), "and 28 more wavefronts");
  EXPECT_THAT(lanePicture({}), testing::IsEmpty());
}

TEST(LanePicture, HasARowForEachCacheLine) {
  const auto picture = lanePicture(accessWith(MemorySpace::global, 16));
  ASSERT_EQ(picture.size(), 5);
  EXPECT_EQ(picture[2], "byte 128      █···█···█···█···█···█···█···█···  lanes 8-15");
}

} // namespace
} // namespace culens::predict
