// One matrix multiply in twelve versions, from naive to warp-tiled. h100.json has what an H100 measured for each.

constexpr int size = 2048;

template <bool coalesced>
__global__ void naive(float* c, const float* a, const float* b, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 8 + threadIdx.y;
  const int row = coalesced ? y : x;
  const int column = coalesced ? x : y;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// With `by_columns`, the tile of b is stored so that reading it is a bank conflict.
template <int tile, bool by_columns>
__global__ void tiled(float* c, const float* a, const float* b, int n) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = a[(blockIdx.y * tile + y) * n + start + x];
    (by_columns ? b_tile[x][y] : b_tile[y][x]) = b[(start + y) * n + blockIdx.x * tile + x];
    __syncthreads();
    for (int k = 0; k < tile; ++k)
      sum += a_tile[y][k] * (by_columns ? b_tile[x][k] : b_tile[k][x]);
    __syncthreads();
  }
  c[(blockIdx.y * tile + y) * n + blockIdx.x * tile + x] = sum;
}

// Each thread computes `rows` by `columns` neighbouring results.
template <int tile, int rows, int columns>
__global__ void __launch_bounds__(tile* tile / rows / columns)
    register_tiled(float* c, const float* a, const float* b, int n) {
  constexpr int depth = 8;
  constexpr int threads = tile * tile / rows / columns;
  __shared__ float a_tile[tile][depth];
  __shared__ float b_tile[depth][tile];
  const int x = threadIdx.x % (tile / columns) * columns;
  const int y = threadIdx.x / (tile / columns) * rows;
  float sums[rows][columns] = {};
  for (int start = 0; start < n; start += depth) {
#pragma unroll
    for (int part = 0; part < tile * depth / threads; ++part) {
      const int i = part * threads + threadIdx.x;
      a_tile[i / depth][i % depth] = a[(blockIdx.y * tile + i / depth) * n + start + i % depth];
      b_tile[i / tile][i % tile] = b[(start + i / tile) * n + blockIdx.x * tile + i % tile];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k)
      for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column)
          sums[row][column] += a_tile[y + row][k] * b_tile[k][x + column];
    __syncthreads();
  }
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      c[(blockIdx.y * tile + y + row) * n + blockIdx.x * tile + x + column] = sums[row][column];
}

// A block computes 128 by 128 results with 16-byte accesses. With `by_warps`, each warp keeps to 32 by 64 of them.
template <bool by_warps>
__global__ void __launch_bounds__(256, 2) vectorized(float* c, const float* a, const float* b, int n) {
  constexpr int padding = by_warps ? 4 : 0;
  __shared__ __align__(16) float a_tile[8][128 + padding];
  __shared__ __align__(16) float b_tile[8][128];
  const int thread = threadIdx.x;
  const int x = by_warps ? thread / 32 % 2 * 64 + thread / 2 % 8 * 4 : thread % 16 * 8;
  const int y = by_warps ? thread / 64 * 32 + (thread / 16 % 2 * 2 + thread % 2) * 4 : thread / 16 * 8;
  constexpr int x_step = by_warps ? 32 : 4;
  constexpr int y_step = by_warps ? 16 : 4;
  const auto quad = [](const float& first) { return reinterpret_cast<const float4&>(first); };
  a += (blockIdx.y * 128 + thread / 2) * n + thread % 2 * 4;
  b += thread / 32 * n + blockIdx.x * 128 + thread % 32 * 4;
  float sums[8][8] = {};
  float4 from_a = quad(*a);
  float4 from_b = quad(*b);
  for (int start = 8; start <= n; start += 8) {
    a_tile[thread % 2 * 4 + 0][thread / 2] = from_a.x;
    a_tile[thread % 2 * 4 + 1][thread / 2] = from_a.y;
    a_tile[thread % 2 * 4 + 2][thread / 2] = from_a.z;
    a_tile[thread % 2 * 4 + 3][thread / 2] = from_a.w;
    reinterpret_cast<float4&>(b_tile[thread / 32][thread % 32 * 4]) = from_b;
    __syncthreads();
    if (start < n) {
      from_a = quad(a[start]);
      from_b = quad(b[start * n]);
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const float4 left[] = {quad(a_tile[k][y]), quad(a_tile[k][y + y_step])};
      const float4 right[] = {quad(b_tile[k][x]), quad(b_tile[k][x + x_step])};
      for (int row = 0; row < 8; ++row)
        for (int column = 0; column < 8; ++column)
          sums[row][column] += (&left[0].x)[row] * (&right[0].x)[column];
    }
    __syncthreads();
  }
  for (int row = 0; row < 8; ++row)
    for (int half = 0; half < 2; ++half) {
      const float* part = sums[row] + half * 4;
      const int at = (blockIdx.y * 128 + y + row / 4 * y_step + row % 4) * n + blockIdx.x * 128 + x;
      reinterpret_cast<float4&>(c[at + half * x_step]) = make_float4(part[0], part[1], part[2], part[3]);
    }
}

int main() {
  float* a = nullptr;
  cudaMalloc(&a, 3 * sizeof(float) * size * size);
  cudaMemset(a, 0, 3 * sizeof(float) * size * size);
  float* b = a + size * size;
  float* c = b + size * size;
  naive<false><<<dim3(size / 32, size / 8), dim3(32, 8)>>>(c, a, b, size);
  naive<true><<<dim3(size / 32, size / 8), dim3(32, 8)>>>(c, a, b, size);
  tiled<32, true><<<dim3(size / 32, size / 32), dim3(32, 32)>>>(c, a, b, size);
  tiled<8, false><<<dim3(size / 8, size / 8), dim3(8, 8)>>>(c, a, b, size);
  tiled<16, false><<<dim3(size / 16, size / 16), dim3(16, 16)>>>(c, a, b, size);
  tiled<32, false><<<dim3(size / 32, size / 32), dim3(32, 32)>>>(c, a, b, size);
  register_tiled<32, 2, 2><<<dim3(size / 32, size / 32), 256>>>(c, a, b, size);
  register_tiled<64, 8, 1><<<dim3(size / 64, size / 64), 512>>>(c, a, b, size);
  register_tiled<64, 4, 4><<<dim3(size / 64, size / 64), 256>>>(c, a, b, size);
  register_tiled<128, 8, 8><<<dim3(size / 128, size / 128), 256>>>(c, a, b, size);
  vectorized<false><<<dim3(size / 128, size / 128), 256>>>(c, a, b, size);
  vectorized<true><<<dim3(size / 128, size / 128), 256>>>(c, a, b, size);
  return cudaDeviceSynchronize() != cudaSuccess;
}
