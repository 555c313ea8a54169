template <int N>
__global__ void many(int* data) {
  *data = N;
}

template <int N>
void launch_many(int* data) {
  many<N><<<1, 32>>>(data);
  if constexpr (N > 1)
    launch_many<N - 1>(data);
}
template void launch_many<120>(int*);
