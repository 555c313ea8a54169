# A small CUDA library to try culens on. Some of its kernels have faults on purpose: see the README beside this file.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80-real 86-real 90-real CACHE STRING "Target architectures")
project(culens_examples LANGUAGES CXX CUDA)

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(kernels STATIC src/attention.cu src/gemm.cu src/reduce.cu src/scan.cu src/stencil.cu src/transpose.cu)
target_include_directories(kernels PUBLIC include)
