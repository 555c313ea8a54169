// `program N` launches the Nth kernel and prints what became of it.

#include <cstdio>
#include <cstdlib>

constexpr int kib = 1024;

extern "C" __global__ void anywhere(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

extern "C" __global__ void from_hopper(int* out) {
#if __CUDA_ARCH__ >= 900
  *out = __CUDA_ARCH__;
#else
  __trap();
#endif
}

extern "C" __global__ void hopper_only(int* out) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  *out = __CUDA_ARCH__;
#else
  __trap();
#endif
}

__device__ void throughShared(int* out) {
  extern __shared__ int tile[];
#ifdef __CUDA_ARCH__
  tile[threadIdx.x] = __CUDA_ARCH__;
#endif
  __syncthreads();
  *out = tile[0];
}

extern "C" __global__ void roomy(int* out) { throughShared(out); }
extern "C" __global__ void greedy(int* out) { throughShared(out); }

/// Only launched from the exported cubin.
extern "C" __global__ void __launch_bounds__(128) reverse(int* data) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

void launchAnywhere(int* out) { anywhere<<<1, 32>>>(out); }
void launchFromHopper(int* out) { from_hopper<<<1, 32>>>(out); }
void launchHopperOnly(int* out) { hopper_only<<<1, 32>>>(out); }

void launchRoomy(int* out) {
  cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * kib);
  roomy<<<1, 32, 200 * kib>>>(out);
}

void launchGreedy(int* out) {
  cudaFuncSetAttribute(greedy, cudaFuncAttributeMaxDynamicSharedMemorySize, 240 * kib);
  greedy<<<1, 32, 240 * kib>>>(out);
}

int main(int, char** argv) {
  void (*const launches[])(int*) = {launchAnywhere, launchFromHopper, launchHopperOnly, launchRoomy, launchGreedy};
  int* out = nullptr;
  int arch = 0;
  cudaMalloc(&out, sizeof arch);
  launches[std::atoi(argv[1])](out);
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess)
    error = cudaMemcpy(&arch, out, sizeof arch, cudaMemcpyDeviceToHost);
  std::printf("%s %d\n", cudaGetErrorName(error), arch);
}
