// Stands for a library, whose kernel runs whatever functor it is given.
#pragma GCC system_header

namespace vendor {

template <class Functor, class Layout> __global__ void entry_point(Functor functor) { functor(); }

} // namespace vendor
