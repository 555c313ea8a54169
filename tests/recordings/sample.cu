__constant__ float weights[4];
__device__ int counter;

__device__ __noinline__ float helper(const float* data, int index) {
  float window[16];
  for (int i = 0; i < 16; ++i)
    window[i] = data[i] * weights[i % 4];
  return window[index & 15];
}

template <int Size>
__global__ void tiled(float* data, int index) {
  __shared__ float tile[Size];
  int unused;
  tile[threadIdx.x] = helper(data, index);
  __syncthreads();
  data[atomicAdd(&counter, 1)] = tile[index];
}
template __global__ void tiled<256>(float*, int);

__global__ void __launch_bounds__(1024, 2) tight(float* data, int steps) {
  float live[32];
#pragma unroll
  for (int i = 0; i < 32; ++i)
    live[i] = data[threadIdx.x + i * 1024];
#pragma unroll 1
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < 32; ++i)
      live[i] = live[i] * live[(i + 7) % 32] + 1.0f;
#pragma unroll
  for (int i = 0; i < 32; ++i)
    data[threadIdx.x + i * 1024] = live[i];
}
