#include "gemm.cuh"

void multiply(const float* a, const float* b, float* c, int n) {
  if (n >= 2048)
    launch_gemm<float, 8, 4>(a, b, c, n);
  else
    launch_gemm<float, 4, 2>(a, b, c, n);
}

void multiply(const double* a, const double* b, double* c, int n) { launch_gemm<double, 4, 2>(a, b, c, n); }
