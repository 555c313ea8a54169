// What record.sh analyzes. kernels.cuh is a copy of recordings/sample.cu.
#include "kernels.cuh"

namespace library {
template <int kWidth, class Element>
struct TransposeTraits {
  static constexpr int width = kWidth;
};

template <class Traits>
__global__ void transpose(float* out, const float* in, int size) {
  __shared__ float tile[32][Traits::width];
#pragma unroll 1
  for (int row = threadIdx.y; row < 32; row += 8)
    tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * size + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
#pragma unroll 1
  for (int row = threadIdx.y; row < 32; row += 8)
    out[(blockIdx.x * 32 + row) * size + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}
} // namespace library

using Unpadded = library::TransposeTraits<32, float>;

void launch(float* out, const float* in) {
  library::transpose<Unpadded><<<dim3(32, 32), dim3(32, 8)>>>(out, in, 1024);
  tiled<256><<<1, 256>>>(out, 0);
}
