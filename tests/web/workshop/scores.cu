constexpr int bytes_per_key = 256;

template <int Keys>
__global__ void scores(float* data) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[Keys - 1];
}

void score(float* data) {
  scores<32><<<1, 256, 32 * bytes_per_key>>>(data);
  scores<128><<<1, 256, 128 * bytes_per_key>>>(data);
}
