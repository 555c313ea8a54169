#include "generic.cuh"

struct RowMajor;

struct Reverse {
  float* data;
  __device__ void operator()() const {
    extern __shared__ float stage[];
    stage[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = vendor::fetch(stage, blockDim.x - 1 - threadIdx.x);
  }
};

void reverse(float* data, int room) { vendor::entry_point<Reverse, RowMajor><<<1, 256, room * 4>>>({data}); }
