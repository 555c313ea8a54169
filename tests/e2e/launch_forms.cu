// Ways to write a launch. Each kernel's comment has what culens has to find: its blocks (`?` is one that is not
// known), then any other figures. No launch here fails.
#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>
#include <functional>
#include <omp.h>
#include <stdexcept>
#include <vector>

// clang-format off
#define KERNEL(name) __global__ void name() {}
int unknown();
void change(int*);
bool fits(int threads);
constexpr auto most_shared = cudaFuncAttributeMaxDynamicSharedMemorySize;

KERNEL(from_traits) // 384 shared=1040
struct Traits {
  struct Storage { float tile[256]; long barriers[2]; };
  static dim3 block() { return dim3(3 * 128); }
};
void traits() { from_traits<<<1, Traits::block(), sizeof(Traits::Storage)>>>(); }

KERNEL(by_switch) // 64 128 512
KERNEL(by_choice) // 32 256
KERNEL(by_minimum) // ? threads_at_most=256
KERNEL(by_shares) // ? threads_at_most=128
KERNEL(by_doubling) // 32 64 128 256
KERNEL(by_case) // 128
void choices(int n) {
  int threads = 64;
  switch (n) { case 1: threads = 128; break; case 2: threads = 512; break; }
  by_switch<<<1, threads>>>();
  by_choice<<<1, n < 1000 ? 32 : 256>>>();
  by_minimum<<<1, std::min(n, 256)>>>();
  dim3 shares(std::min<unsigned>(n, 128));
  shares.y = std::min<unsigned>(unknown(), 128 / shares.x);
  shares.z = std::min(std::min<unsigned>(unknown(), 128 / shares.x / shares.y), 64U);
  by_shares<<<1, shares>>>();
  int doubled = 32;
  while (doubled < n && doubled < 256) doubled *= 2;
  by_doubling<<<1, doubled>>>();
  const dim3 block(n);
  switch (n) { case 128: by_case<<<1, block>>>(); }
}

KERNEL(from_table) // 96 448
KERNEL(by_rows) // 32 block_y=2,3,4
struct Tuned { int rows; dim3 block; };
#define ROW(n) if (size == (n)) return {n, dim3((n) % 32 * 32 + 32)};
#define ROWS(n) ROW(n) ROW(n + 1) ROW(n + 2) ROW(n + 3) ROW(n + 4) ROW(n + 5) ROW(n + 6) ROW(n + 7)
#define TABLE(n) ROWS(n) ROWS(n + 8) ROWS(n + 16) ROWS(n + 24) ROWS(n + 32) ROWS(n + 40) ROWS(n + 48) ROWS(n + 56)
constexpr Tuned tunedFor(int size) { TABLE(0) TABLE(64) TABLE(128) TABLE(192) TABLE(256) TABLE(320) return {}; }
static Tuned tuned(int size, int gpu) { if (gpu < 900) return tunedFor(size); return tunedFor(size + 11); }
void tables(int size, int gpu, int rows) {
  if (tuned(size, gpu).rows > 0) from_table<<<1, tuned(354, gpu).block>>>();
  if (rows > 1 && rows <= 4) by_rows<<<1, dim3(32, rows)>>>();
}

KERNEL(from_array) // 64 128 256
KERNEL(from_index) // 96 192
KERNEL(from_vector) // 32 64
KERNEL(from_std_array) // 160 320
static int sizes[] = {64, 128, 256};
void benchmarks() {
  for (int size : sizes) from_array<<<1, size>>>();
  const int pair[] = {96, 192};
  from_index<<<1, pair[unknown()]>>>();
  const std::vector<int> list{32, 64};
  for (std::size_t i = 0; i < list.size(); ++i) from_vector<<<1, list[i]>>>();
  for (int size : std::array<int, 2>{160, 320}) from_std_array<<<1, size>>>();
}

KERNEL(small) // 64
KERNEL(large) // 512
KERNEL(in_table) // 224
KERNEL(in_lambda) // 96
KERNEL(in_function_object) // 288
void (*const table[])() = {in_table};
template <class F> void dispatch(bool flag, F body) { if (flag) body(std::integral_constant<int, 96>()); }
void indirect(bool big) {
  auto kernel = big ? large : small;
  kernel<<<1, big ? 512 : 64>>>();
  table[0]<<<1, 224>>>();
  int scale = 1;
  dispatch(big, [&](auto threads) { in_lambda<<<1, threads * scale>>>(); });
  const int threads = 288;
  std::function<void()> later = [=] { in_function_object<<<1, threads>>>(); };
  later();
}

KERNEL(in_cluster) // 128 grid=8x2x1 cluster=2x2x1 shared=512
KERNEL(in_graph) // 352 grid=5x1x1
struct Config { cudaLaunchConfig_t launch; cudaLaunchAttribute attributes[2]; };
static Config configure(dim3 grid, dim3 block, dim3 cluster, bool early) {
  Config config;
  config.attributes[0].id = cudaLaunchAttributeClusterDimension;
  config.attributes[0].val.clusterDim = {cluster.x, cluster.y, cluster.z};
  config.attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  config.launch = {grid, block, 512, nullptr, config.attributes, early ? 2U : 1U};
  return config;
}
static void start(const void* kernel, bool early) {
  Config config = configure(dim3(8, 2), 128, dim3(2, 2), early);
  cudaLaunchKernelExC(&config.launch, kernel, nullptr);
}
void structs(bool early, cudaGraph_t graph) {
  start((const void*)in_cluster, early);
  cudaKernelNodeParams parameters = {};
  parameters.func = (void*)in_graph;
  parameters.gridDim = 5;
  parameters.blockDim = 352;
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
}

struct Shape { char tag; int strides[2]; };
__global__ void with_arguments(float*, float* in, Shape shape, bool flag, float scale, long n) {} // 32 grid=4x1x1 arguments=0=4,8=-1,16=7,20=100,24=1,28=1,32=1056964608
__global__ void with_array(int n, int i) {} // 32 arguments=0=-3
void arguments() {
  float* data;
  cudaMalloc(&data, 1024);
  with_arguments<<<(100 + 31) / 32, 32>>>(data + 1, nullptr, {7, {100, 1}}, true, 0.5, unknown());
  int n = -3;
  for (int i = 0; i < 3; ++i) {
    void* pointers[] = {&n, &i};
    cudaLaunchKernel((void*)with_array, 1, 32, pointers);
  }
}

KERNEL(escaped) // ?
KERNEL(aliased) // 64
KERNEL(from_global) // ?
KERNEL(after_loop) // ?
KERNEL(after_catch) // ?
KERNEL(after_callback) // ?
KERNEL(from_device) // 1024
int global_threads = 2048;
void changes(int n) {
  int threads = 2048;
  change(&threads);
  escaped<<<1, threads>>>();
  int first = 2048;
  int& other = first;
  other = 64;
  aliased<<<1, first>>>();
  from_global<<<1, global_threads>>>();
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += 32;
  after_loop<<<1, sum>>>();
  int tried = 2048;
  try { tried = unknown(); unknown(); } catch (...) {}
  after_catch<<<1, tried>>>();
  int called = 2048;
  std::function<void()> callback = [&] { called = 32; };
  callback();
  after_callback<<<1, called>>>();
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  from_device<<<1, properties.maxThreadsPerBlock>>>();
}

KERNEL(after_throw) // 256
KERNEL(after_goto) // 128
KERNEL(after_nested_abort) // 64
KERNEL(in_loop) // 256
KERNEL(vetted) // 2048
static void throwing(int threads) { if (threads > 1024) throw std::range_error("block"); after_throw<<<1, threads>>>(); }
static void jumping(int threads) { if (threads == 0) goto done; after_goto<<<1, threads>>>(); done:; }
static void looping(int n) { for (int i = 0; i < n; i += 256) in_loop<<<1, std::min(n, 256)>>>(); }
void guards(bool big) {
  try { throwing(2048); } catch (...) { throwing(256); }
  jumping(0); jumping(128);
  looping(0); looping(512);
  const int threads = big ? 2048 : 64;
  if (big) { if (threads > 1024) abort(); }
  after_nested_abort<<<1, threads>>>();
  if (fits(2048)) vetted<<<1, 2048>>>();
}

KERNEL(never_reached) // 96 shared=None
KERNEL(never_too_large) // none
template <int Threads> void unreached() {
  if (Threads > 0) return;
  never_reached<<<1, Threads, 1 << 20>>>();
  never_too_large<<<1, Threads * 32>>>();
}
template void unreached<96>();

KERNEL(opted_at_start) // 32 shared=65536
KERNEL(opted_in_loop) // 32 shared=65536
KERNEL(opted_out_of_sight) // 32 shared=65536
static const auto opted = cudaFuncSetAttribute(opted_at_start, most_shared, 65536);
void prepare(const void* kernel);
void optIns() {
  opted_at_start<<<1, 32, 65536>>>();
  for (auto kernel : {opted_in_loop, opted_at_start}) cudaFuncSetAttribute(kernel, most_shared, 65536);
  opted_in_loop<<<1, 32, 65536>>>();
  prepare((const void*)opted_out_of_sight);
  opted_out_of_sight<<<1, 32, 65536>>>();
}

KERNEL(portable) // 256
#if defined(__NVCC__) && !defined(__clang__) && __GNUC__ > 4
constexpr int warp = 32;
#else
constexpr int warp = 64;
#endif
void asNvcc(float x) { if (isfinite(x)) portable<<<1, 8 * warp>>>(); }

KERNEL(with_nvccs_headers) // 96
void withoutIncludes(const char* text) {
  if (clock() + strlen(text) + isdigit(*text) + rsqrtf(2) + normcdf(1.0) < INT_MAX)
    with_nvccs_headers<<<1, umin(64, 128) + llmax(1, 32)>>>();
}

KERNEL(rounded_up) // 64 96
void rounded(bool wide) { rounded_up<<<1, 32 * (int)ceil((wide ? 65 : 33) / 32.0)>>>(); }

KERNEL(of_member) // 192
KERNEL(for_other_units) // 64
class Runner {
public:
  explicit Runner(int warps) : block_(warps * 32) {}
  void run() const { of_member<<<1, block_>>>(); }
private:
  dim3 block_;
};
void exported(int mode) { if (mode == 1) for_other_units<<<1, 64>>>(); }
void members() { Runner(6).run(); exported(0); }

KERNEL(in_kernel_node) // 96 grid=4x1x1
KERNEL(in_any_node) // 160 224
void graphs(cudaGraph_t graph) {
  cudaGraphNode_t node;
  cudaKernelNodeParams own{(void*)in_kernel_node, dim3(4), dim3(96)};
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &own);
  cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
  any.kernel.func = (void*)in_any_node;
  any.kernel.gridDim = dim3(1);
  any.kernel.blockDim = dim3(160);
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any);
  any.kernel.blockDim.x = 224;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any);
}
