constexpr int max_window = 49;

__global__ void smooth(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1)
    return;
  const int at = y * width + x;
  out[at] = in[at] + 0.25 * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width] - 4 * in[at]);
}

__global__ void median(const float* in, float* out, int width, int height, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < radius || y < radius || x >= width - radius || y >= height - radius)
    return;
  float window[max_window];
  int count = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      const float value = in[(y + dy) * width + x + dx];
      int slot = count++;
      for (; slot > 0 && window[slot - 1] > value; --slot)
        window[slot] = window[slot - 1];
      window[slot] = value;
    }
  out[y * width + x] = window[count / 2];
}

void denoise(float* image, float* scratch, int width, int height, int radius) {
  const dim3 block(32, 8);
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  median<<<grid, block>>>(image, scratch, width, height, radius);
  smooth<<<grid, block>>>(scratch, image, width, height);
}
