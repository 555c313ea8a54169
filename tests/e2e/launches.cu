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
  return cudaDeviceSynchronize();
}
