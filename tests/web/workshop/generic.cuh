// Stands for a library, whose kernel runs whatever functor it is given.
#pragma GCC system_header

namespace vendor {

template <class Functor, class Layout>
__global__ void entry_point(Functor functor) {
  functor();
}

// ptxas would drop this from the chain of calls if it had the same line number as its caller.
__device__ inline float fetch(const float* from, int at) { return from[at]; }

} // namespace vendor
