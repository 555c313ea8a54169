// Prints the shape of each kernel that a program runs, as the GPU's driver reports it, for `launches.py --ran`.
//   g++ -shared -fPIC -I"$CUDA_HOME/include" launch_shapes.cpp -L"$CUDA_HOME/lib64" -lcupti -o launch_shapes.so
//   CUDA_INJECTION64_PATH=$PWD/launch_shapes.so ./program 2>&1 | grep '^{"mangled"' | sort -u >program.jsonl

#include <cupti.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

void giveBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{1} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void printBuffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    std::fprintf(stderr,
                 "\n{\"mangled\": \"%s\", \"block\": [%d, %d, %d], \"cluster\": [%u, %u, %u], \"shared\": %d}\n",
                 kernel.name, kernel.blockX, kernel.blockY, kernel.blockZ, std::max(kernel.clusterX, 1U),
                 std::max(kernel.clusterY, 1U), std::max(kernel.clusterZ, 1U), kernel.dynamicSharedMemory);
  }
  std::free(buffer);
}

} // namespace

extern "C" int InitializeInjection() {
  cuptiActivityRegisterCallbacks(giveBuffer, printBuffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
  return 1;
}
