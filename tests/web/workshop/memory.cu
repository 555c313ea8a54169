__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  const float turned = tile[threadIdx.x][threadIdx.y];
  out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = turned;
}

__global__ void column(float* out, const float* in, const int* order, int stride) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const float strided = in[at * stride];
  out[at] = strided + in[order[at]];
}

void turn(float* out, const float* in, const int* order, int stride) {
  transpose<<<dim3(128, 128), dim3(32, 32)>>>(out, in, 4096);
  column<<<4096, 256>>>(out, in, order, stride);
}
