#include "warp.cuh"

constexpr int keys_per_block = 128;

// One warp for each query: its dot products with a tile of keys that the block shares.
template <int HeadSize>
__global__ void scores(const float* queries, const float* keys, float* out, int key_count) {
  extern __shared__ float key_tile[];
  const int first_key = blockIdx.y * keys_per_block;
  for (int i = threadIdx.y * 32 + threadIdx.x; i < keys_per_block * HeadSize; i += blockDim.y * 32)
    key_tile[i] = keys[first_key * HeadSize + i];
  __syncthreads();

  const int query = blockIdx.x * blockDim.y + threadIdx.y;
  for (int key = 0; key < keys_per_block; ++key) {
    float dot = 0;
    for (int i = threadIdx.x; i < HeadSize; i += 32)
      dot += queries[query * HeadSize + i] * key_tile[key * HeadSize + i];
    dot = warp_sum(dot);
    if (threadIdx.x == 0)
      out[query * key_count + first_key + key] = dot * rsqrtf(HeadSize);
  }
}

template <int HeadSize>
static void launch_scores(const float* queries, const float* keys, float* out, int query_count, int key_count) {
  const dim3 block(32, 8);
  const dim3 grid(query_count / block.y, key_count / keys_per_block);
  const size_t shared_bytes = keys_per_block * HeadSize * sizeof(float);
  scores<HeadSize><<<grid, block, shared_bytes>>>(queries, keys, out, key_count);
}

void attend(const float* queries, const float* keys, float* out, int query_count, int key_count, int head_size) {
  if (head_size == 64)
    launch_scores<64>(queries, keys, out, query_count, key_count);
  else
    launch_scores<128>(queries, keys, out, query_count, key_count);
}
