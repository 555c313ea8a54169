// Small kernels, each with one way of reaching memory. h100.json has what an H100 counted for these launches.

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

__global__ void copy_rows(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i];
}

__global__ void copy_strided(float* out, const float* in, int stride) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}

__global__ void copy_shifted(float4* out, const float* in, int shift) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = make_float4(in[i + shift], 0, 0, 0);
}

__global__ void grid_stride(double* values, long long n) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    values[i] += 1;
}

template <int padding>
__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][32 + padding];
  for (int row = threadIdx.y; row < 32; row += 8)
    tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int row = threadIdx.y; row < 32; row += 8)
    out[(blockIdx.x * 32 + row) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

__global__ void divide_32(float* out, const float* in, int rows, unsigned columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i % rows * columns + i / rows] = 1;
  out[i] += in[unsigned(i) / columns + unsigned(i) % columns * 3];
}

__global__ void divide_64(half* out, long long rows, unsigned long long columns) {
  const long long i = (1LL << 33) + blockIdx.x * blockDim.x + threadIdx.x;
  out[i % rows * 5 + i / rows % 7] = __float2half(1);
  out[(1 << 20) + i % columns * 2 + i / columns % 3] = __float2half(2);
}

__global__ void reduce_interleaved(int* out, const int* in) {
  extern __shared__ int partial[];
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    const unsigned index = 2 * step * threadIdx.x;
    if (index < blockDim.x)
      partial[index] += partial[index + step];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = partial[0];
}

__global__ void gather(float* out, const float* in, const int* indexes) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[indexes[i]];
}

__global__ void shuffled(float* out, int stride) {
  const int lane = threadIdx.x % 32;
  const int partner = __shfl_xor_sync(~0U, lane * stride, 5) + __shfl_up_sync(~0U, lane, 1);
  const unsigned odd = __ballot_sync(~0U, lane % 3 == 1);
  out[blockIdx.x * 4096 + partner + __popc(odd << lane) * 16 + __clz(odd >> lane | 1) + __ffs(lane)] = 1;
}

__device__ __noinline__ void bump(float* values, int index) { values[index] += 1; }

__global__ void generic_calls(float* out) {
  __shared__ float local[1024];
  local[threadIdx.x * 4] = 0;
  bump(local, threadIdx.x * 4);
  bump(out, blockIdx.x * 1024 + threadIdx.x * 2);
  out[blockIdx.x * 1024 + threadIdx.x] = local[threadIdx.x * 4];
}

__global__ void uneven_loops(float* out, int rounds) {
  float* mine = out + (blockIdx.x * blockDim.x + threadIdx.x) * 2;
#pragma unroll 1
  for (int round = 0; round < rounds + threadIdx.x % 8; ++round) {
    if ((round + threadIdx.x) % 3 == 0)
      mine[0] = mine[1] * 3 + round;
    else
      mine[1] = sqrtf(round);
    __threadfence_block();
  }
}

__global__ void triangle(float* out, const float* in, int n) {
  float sum = 0;
  for (int column = threadIdx.x; column <= blockIdx.x; column += blockDim.x)
    sum += in[blockIdx.x * n + column];
  atomicAdd(out + blockIdx.x, sum);
}

__global__ void counters(unsigned* out) {
  __shared__ unsigned bins[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x)
    bins[i] = 0;
  __syncthreads();
  atomicAdd(bins + threadIdx.x * 8, threadIdx.x);
  atomicMax(bins + threadIdx.x / 4, threadIdx.x);
  __syncthreads();
  atomicAdd(out + threadIdx.x * 4, bins[threadIdx.x]);
}

struct Particle {
  float x, y, z, mass;
  char kind;
};

__global__ void structs(Particle* particles, short* kinds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  particles[i].x += 1;
  kinds[i] = particles[i].kind;
}

__global__ void wide_shared(float4* out, int stride) {
  __shared__ float4 quads[1024];
  __shared__ double pairs[1024];
  quads[threadIdx.x * stride % 1024] = out[threadIdx.x];
  pairs[threadIdx.x * stride % 1024] = threadIdx.x;
  __syncthreads();
  float4 value = quads[threadIdx.x / 2];
  value.x += pairs[threadIdx.x % 4 * 16];
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void staged(float* out, const float* in, int stride) {
  __shared__ __align__(16) float stage[3][2048];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __pipeline_memcpy_async(&stage[0][threadIdx.x * 4], in + i * 4, 16);
  __pipeline_memcpy_async(&stage[1][threadIdx.x * 8], in + i * 4 * stride, 16);
  __pipeline_memcpy_async(&stage[2][threadIdx.x * 2], in + i * stride, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[i] = stage[0][threadIdx.x] + stage[1][threadIdx.x] + stage[2][threadIdx.x];
}

template <bool swizzled>
__global__ void matrix_loads(unsigned* out) {
  __shared__ __align__(16) half tile[64][64];
  for (int i = threadIdx.x; i < 64 * 32; i += blockDim.x)
    reinterpret_cast<unsigned*>(tile)[i] = i;
  __syncthreads();
  const int row = threadIdx.x % 16 + threadIdx.x / 32 * 16;
  const int chunk = (threadIdx.x / 16 % 2) ^ (swizzled ? row % 8 : 0);
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&tile[row][chunk * 8]));
  unsigned a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"(address));
  out[blockIdx.x * blockDim.x + threadIdx.x] = a + b + c + d;
}

__global__ void by_cases(float* out, int mode) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  switch ((threadIdx.x / 32 + mode) % 7) {
  case 0: out[i] = 1; break;
  case 1: out[i * 2] = expf(out[0]); break;
  case 2: out[i * 3] = logf(out[1]); break;
  case 3: out[i * 4] += 4; break;
  case 4: out[i * 8] *= 5; break;
  case 5: out[i / 2] -= 6; break;
  default: out[min(abs(i - 77), 500)] = 7;
  }
}

__global__ void through_shared(float* out, int stride) {
  __shared__ int offsets[256];
  offsets[threadIdx.x] = threadIdx.x * stride;
  __syncthreads();
  out[blockIdx.x * 4096 + offsets[255 - threadIdx.x]] = 1;
}

__global__ void scaled(float* out, const float* in, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[static_cast<int>(floorf((i + 0.5f) * scale))];
}

__global__ void positives(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i] >= 0)
    out[i * 2] = 1;
}

int main() {
  float* a = nullptr;
  float* b = nullptr;
  int* c = nullptr;
  constexpr size_t bytes = size_t{1} << 28;
  for (void* buffer : {static_cast<void*>(&a), static_cast<void*>(&b), static_cast<void*>(&c)}) {
    cudaMalloc(static_cast<void**>(buffer), bytes);
    cudaMemset(*static_cast<void**>(buffer), 0, bytes);
  }
  copy_rows<<<3907, 256>>>(a, b, 1000001);
  copy_strided<<<1024, 256>>>(a, b, 8);
  copy_shifted<<<1024, 256>>>(reinterpret_cast<float4*>(a), b, 3);
  grid_stride<<<264, 256>>>(reinterpret_cast<double*>(a), 30000000);
  transpose<0><<<dim3(32, 32), dim3(32, 8)>>>(a, b, 1024);
  transpose<1><<<dim3(32, 32), dim3(32, 8)>>>(a, b, 1024);
  divide_32<<<1024, 256>>>(a, b, 12, 21845);
  divide_64<<<1024, 256>>>(reinterpret_cast<half*>(a), 1000, 77);
  reduce_interleaved<<<1024, 256, 1024>>>(reinterpret_cast<int*>(a), c);
  gather<<<1024, 256>>>(a, b, c);
  shuffled<<<1024, 64>>>(a, 3);
  generic_calls<<<1024, 256>>>(a);
  uneven_loops<<<512, 128>>>(a, 300);
  triangle<<<4096, 128>>>(a, b, 4096);
  counters<<<512, 256>>>(reinterpret_cast<unsigned*>(a));
  structs<<<1024, 256>>>(reinterpret_cast<Particle*>(a), reinterpret_cast<short*>(b));
  wide_shared<<<1024, 256>>>(reinterpret_cast<float4*>(a), 2);
  staged<<<1024, 256>>>(a, b, 3);
  matrix_loads<false><<<1024, 128>>>(reinterpret_cast<unsigned*>(a));
  matrix_loads<true><<<1024, 128>>>(reinterpret_cast<unsigned*>(a));
  by_cases<<<1024, 224>>>(a, 2);
  through_shared<<<1024, 256>>>(a, 4);
  scaled<<<1024, 256>>>(a, b, 2.5f);
  positives<<<1024, 256>>>(a, reinterpret_cast<float*>(c));
  return cudaDeviceSynchronize() != cudaSuccess;
}
