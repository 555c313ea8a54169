#pragma once

constexpr int gemm_side = 16;
constexpr int gemm_depth = 8;

// c = a * b for n-by-n matrices, where n is a multiple of the tile. Each thread keeps a Patch-by-Patch part of c.
template <class T, int Patch, int MinBlocks>
__global__ void __launch_bounds__(256, MinBlocks) gemm(const T* a, const T* b, T* c, int n) {
  constexpr int tile = gemm_side * Patch;
  __shared__ T a_tile[gemm_depth][tile];
  __shared__ T b_tile[gemm_depth][tile];
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;
  T sums[Patch][Patch] = {};

  for (int start = 0; start < n; start += gemm_depth) {
    for (int i = threadIdx.y * gemm_side + threadIdx.x; i < gemm_depth * tile; i += gemm_side * gemm_side) {
      a_tile[i % gemm_depth][i / gemm_depth] = a[(row + i / gemm_depth) * n + start + i % gemm_depth];
      b_tile[i / tile][i % tile] = b[(start + i / tile) * n + column + i % tile];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < gemm_depth; ++k)
#pragma unroll
      for (int y = 0; y < Patch; ++y)
#pragma unroll
        for (int x = 0; x < Patch; ++x)
          sums[y][x] += a_tile[k][threadIdx.y * Patch + y] * b_tile[k][threadIdx.x * Patch + x];
    __syncthreads();
  }

#pragma unroll
  for (int y = 0; y < Patch; ++y)
#pragma unroll
    for (int x = 0; x < Patch; ++x)
      c[(row + threadIdx.y * Patch + y) * n + column + threadIdx.x * Patch + x] = sums[y][x];
}

template <class T, int Patch, int MinBlocks>
void launch_gemm(const T* a, const T* b, T* c, int n) {
  const dim3 block(gemm_side, gemm_side);
  const dim3 grid(n / (gemm_side * Patch), n / (gemm_side * Patch));
  gemm<T, Patch, MinBlocks><<<grid, block>>>(a, b, c, n);
}
