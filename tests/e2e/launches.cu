// Launches on both sides of each limit of an sm_90 GPU. A test holds culens's findings to the comments. On a GPU,
// `nvcc -arch=sm_90 launches.cu -o launches && ./launches` holds the driver to them: it prints each line's
// outcome.
#include <cstdio>

#define REPORT() std::printf("%d %s\n", __LINE__, cudaGetLastError() == cudaSuccess ? "passes" : "fails")

__global__ void plain() {}
__global__ void __launch_bounds__(128) bounded() {}

template <int Case>
__global__ void sharing(float* out) {
  __shared__ float fixed[256];
  if (out != nullptr) {
    fixed[threadIdx.x] = *out;
    __syncthreads();
    *out = fixed[255 - threadIdx.x];
  }
}

__global__ void __maxnreg__(128) wide(float* data, int steps) {
  if (data == nullptr)
    return;
  float live[128];
#pragma unroll
  for (int i = 0; i < 128; ++i)
    live[i] = data[i];
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < 128; ++i)
      live[i] = live[i] * live[(i + 7) % 128] + 1.0f;
#pragma unroll
  for (int i = 0; i < 128; ++i)
    data[i] = live[i];
}

template <int Case>
__global__ void __cluster_dims__(4, 2, 1) clustered() {}
template <int Case>
__global__ void __cluster_dims__(16, 1, 1) large() {}
template <int Case>
__global__ void any_cluster() {}
__global__ void __launch_bounds__(128, 1, 2) in_pairs() {}
__global__ void __block_size__((64, 4, 1)) fixed_block() {}
__global__ void __block_size__((64, 1, 1), (2, 1, 1)) fixed_cluster() {}

void inClusters(void (*kernel)(), dim3 grid, dim3 cluster) {
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  cudaLaunchConfig_t config = {};
  config.gridDim = grid;
  config.blockDim = 32;
  config.attrs = &attribute;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, kernel);
}

// clang-format off
int main() {
  constexpr auto most_shared = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr int kib = 1024;
  plain<<<1, 1024>>>(); REPORT(); // passes
  plain<<<1, 1025>>>(); REPORT(); // fails
  plain<<<1, dim3(1, 1, 64)>>>(); REPORT(); // passes
  plain<<<1, dim3(1, 1, 65)>>>(); REPORT(); // fails
  plain<<<1, dim3(1, 1)>>>(); REPORT(); // passes
  plain<<<1, dim3(1, 0)>>>(); REPORT(); // fails
  bounded<<<1, 128>>>(); REPORT(); // passes
  bounded<<<1, 129>>>(); REPORT(); // fails
  wide<<<1, 512>>>(nullptr, 0); REPORT(); // passes
  wide<<<1, 513>>>(nullptr, 0); REPORT(); // fails
  sharing<0><<<1, 256, 47 * kib>>>(nullptr); REPORT(); // passes
  sharing<0><<<1, 256, 47 * kib + 1>>>(nullptr); REPORT(); // fails
  cudaFuncSetAttribute(sharing<1>, most_shared, 64 * kib);
  sharing<1><<<1, 256, 64 * kib>>>(nullptr); REPORT(); // passes
  sharing<1><<<1, 256, 64 * kib + 1>>>(nullptr); REPORT(); // fails
  cudaFuncSetAttribute(sharing<2>, most_shared, 226 * kib);
  sharing<2><<<1, 256, 226 * kib>>>(nullptr); REPORT(); // passes
  sharing<2><<<1, 256, 226 * kib + 1>>>(nullptr); REPORT(); // fails
  cudaFuncSetAttribute(sharing<3>, most_shared, 226 * kib + 1);
  cudaGetLastError();
  sharing<3><<<1, 256, 47 * kib>>>(nullptr); REPORT(); // passes
  sharing<3><<<1, 256, 64 * kib>>>(nullptr); REPORT(); // fails
  cudaLaunchKernel(bounded, 1, 128, nullptr, 0, nullptr); REPORT(); // passes
  cudaLaunchKernel(bounded, 1, 160, nullptr, 0, nullptr); REPORT(); // fails
  cudaFuncSetAttribute(sharing<4>, most_shared, 64 * kib);
  cudaFuncSetAttribute(sharing<4>, most_shared, kib);
  sharing<4><<<1, 256, kib>>>(nullptr); REPORT(); // passes
  sharing<4><<<1, 256, kib + 1>>>(nullptr); REPORT(); // fails
  sharing<4><<<1, 256, 64 * kib>>>(nullptr); REPORT(); // fails
  sharing<5><<<1, 256, 64 * kib>>>(nullptr); REPORT(); // fails
  cudaFuncSetAttribute(sharing<5>, most_shared, 64 * kib);
  sharing<5><<<1, 256, 64 * kib>>>(nullptr); REPORT(); // passes
  plain<<<dim3(1, 65535), 32>>>(); REPORT(); // passes
  plain<<<dim3(1, 65536), 32>>>(); REPORT(); // fails
  plain<<<dim3(1, 1, 65535), 32>>>(); REPORT(); // passes
  plain<<<dim3(1, 1, 65536), 32>>>(); REPORT(); // fails
  plain<<<2147483647U, 32>>>(); REPORT(); // passes
  plain<<<2147483648U, 32>>>(); REPORT(); // fails
  plain<<<0, 32>>>(); REPORT(); // fails
  plain<<<dim3(1, 1, 0), 32>>>(); REPORT(); // fails
  clustered<0><<<dim3(8, 2), 32>>>(); REPORT(); // passes
  clustered<0><<<dim3(6, 2), 32>>>(); REPORT(); // fails
  clustered<0><<<dim3(8, 3), 32>>>(); REPORT(); // fails
  inClusters(clustered<1>, dim3(8, 2), dim3(4, 2)); REPORT(); // passes
  inClusters(clustered<1>, dim3(8, 2), dim3(2, 2)); REPORT(); // fails
  large<0><<<16, 32>>>(); REPORT(); // fails
  cudaFuncSetAttribute(large<1>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  large<1><<<16, 32>>>(); REPORT(); // passes
  inClusters(any_cluster<0>, 8, 8); REPORT(); // passes
  inClusters(any_cluster<0>, 9, 9); REPORT(); // fails
  inClusters(any_cluster<0>, 6, 3); REPORT(); // passes
  inClusters(any_cluster<0>, 7, 3); REPORT(); // fails
  cudaFuncSetAttribute(any_cluster<1>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  inClusters(any_cluster<1>, 16, 16); REPORT(); // passes
  inClusters(any_cluster<1>, 17, 17); REPORT(); // fails
  inClusters(in_pairs, 4, 2); REPORT(); // passes
  inClusters(in_pairs, 4, 4); REPORT(); // fails
  fixed_block<<<3>>>(); REPORT(); // passes
  fixed_block<<<3, 1, 0, nullptr>>>(); REPORT(); // passes
  fixed_cluster<<<3>>>(); REPORT(); // passes
  // An H100 SXM has 132 SMs, and each holds two blocks of 1,024 threads.
  cudaLaunchCooperativeKernel(plain, 264, 1024, nullptr); REPORT(); // passes
  cudaLaunchCooperativeKernel(plain, 265, 1024, nullptr); REPORT(); // fails on an H100
  return cudaDeviceSynchronize();
}
