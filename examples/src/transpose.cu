constexpr int side = 32;

// out = in', through a tile in shared memory.
__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[side][side];
  const int x = threadIdx.x;
  const int row = blockIdx.y * side;
  const int column = blockIdx.x * side;
  for (int y = threadIdx.y; y < side; y += blockDim.y)
    tile[y][x] = in[(row + y) * n + column + x];
  __syncthreads();
  for (int y = threadIdx.y; y < side; y += blockDim.y) {
    const float value = tile[x][y];
    out[(column + y) * n + row + x] = value;
  }
}

// One thread for each row.
__global__ void row_sums(float* sums, const float* in, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int column = 0; column < n; ++column)
    sum += in[row * n + column];
  sums[row] = sum;
}

void column_sums(float* sums, float* scratch, const float* image) {
  constexpr int n = 4096;
  transpose<<<dim3(n / side, n / side), dim3(side, 8)>>>(scratch, image, n);
  row_sums<<<n / 128, 128>>>(sums, scratch, n);
}
