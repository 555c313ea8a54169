# A later package sets this too, and a second configuring would then change the flags and rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED CONFIG)
find_package(tomlplusplus REQUIRED CONFIG)

# Boost 1.81 or 1.82, in which Boost.URL needs no library. conda-forge's headers come without a CMake package.
find_path(BOOST_INCLUDE_DIR boost/url/src.hpp REQUIRED)
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE "${BOOST_INCLUDE_DIR}")
target_compile_definitions(Boost::headers INTERFACE BOOST_ALL_NO_LIB)

# For the fatbins of CUDA 12 and older.
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
add_library(deps::lz4 INTERFACE IMPORTED)
target_include_directories(deps::lz4 INTERFACE "${LZ4_INCLUDE_DIR}")
target_link_libraries(deps::lz4 INTERFACE "${LZ4_LIBRARY}")

# Not through their CMake packages, which demand that every LLVM tool and static library be installed.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config NAMES_PER_DIR REQUIRED)
execute_process(COMMAND "${LLVM_CONFIG}" --includedir OUTPUT_VARIABLE LLVM_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND "${LLVM_CONFIG}" --libdir OUTPUT_VARIABLE LLVM_LIBRARY_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CLANG_RESOURCE_DIR "${LLVM_LIBRARY_DIR}/clang/22")

option(CULENS_PORTABLE "Link LLVM and Clang into the program, and keep Clang's headers beside it" OFF)
if(CULENS_PORTABLE)
  # lld takes from these archives only what is used, in any order. The shared libraries would be 280 MB.
  file(GLOB LLVM_LIBRARY "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  file(GLOB CLANG_LIBRARY "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a")
  list(APPEND LLVM_LIBRARY z zstd rt ${CMAKE_DL_LIBS} Threads::Threads)
  file(COPY "${CLANG_RESOURCE_DIR}/include" DESTINATION "${PROJECT_BINARY_DIR}/libexec/culens/clang"
       REGEX "/(arm_|riscv|hexagon|hvx_|altivec|vecintrin|omp|opencl|hlsl|ppc_|sanitizer|fuzzer|xray|orc)[^/]*$" EXCLUDE)
  set(CLANG_RESOURCE_DIR clang) # The program takes a relative path from libexec/culens.
else()
  find_library(LLVM_LIBRARY LLVM HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
  find_library(CLANG_LIBRARY clang-cpp HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
endif()

add_library(deps::llvm INTERFACE IMPORTED)
target_include_directories(deps::llvm INTERFACE "${LLVM_INCLUDE_DIR}")
target_link_libraries(deps::llvm INTERFACE "${LLVM_LIBRARY}")
add_library(deps::clang INTERFACE IMPORTED)
target_link_libraries(deps::clang INTERFACE "${CLANG_LIBRARY}" deps::llvm)

# Only this one header of the toolkit is compiled in. The first hint is where ./dev installs one.
find_program(CULENS_NVCC nvcc HINTS "${PROJECT_SOURCE_DIR}/.tools/cuda-13/bin" PATHS ENV CUDA_HOME /usr/local/cuda
             PATH_SUFFIXES bin)
cmake_path(GET CULENS_NVCC PARENT_PATH cuda_bin)
find_path(CUDA_OCCUPANCY_DIR cuda_occupancy.h HINTS "${cuda_bin}/.." ENV CUDA_HOME /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(NOT CUDA_OCCUPANCY_DIR)
  message(FATAL_ERROR "cuda_occupancy.h of CUDA 13 is missing. Run ./dev setup, or set CUDA_HOME to a toolkit.")
endif()
