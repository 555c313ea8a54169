#include "warp.cuh"

namespace {

template <int Threads>
__global__ void sum(const float* values, int count, float* total) {
  __shared__ float partial[Threads / 32];
  float own = 0;
  for (int i = blockIdx.x * Threads + threadIdx.x; i < count; i += gridDim.x * Threads)
    own += values[i];
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < Threads / 32)
    atomicAdd(total, partial[threadIdx.x]);
}

__global__ void scale(float* values, int count, const float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    values[i] /= *total;
}

__global__ void histogram(const unsigned char* bytes, int count, unsigned* bins) {
  __shared__ unsigned own[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    atomicAdd(&bins[bin], own[bin]);
}

} // namespace

void normalize(float* values, int count, float* total) {
  constexpr int threads = 256;
  sum<threads><<<128, threads>>>(values, count, total);
  scale<<<(count + 99) / 100, 100>>>(values, count, total);
}

void count_bytes(const unsigned char* bytes, int count, unsigned* bins, int threads) {
  histogram<<<128, threads>>>(bytes, count, bins);
}
