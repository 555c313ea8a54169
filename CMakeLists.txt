cmake_minimum_required(VERSION 3.25)
project(culens VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Clang blames the caller for a deprecated function that std::stable_sort of libstdc++ 12 uses itself.
add_compile_options(-Wno-deprecated-declarations)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(analyzer)
add_subdirectory(cli)
add_subdirectory(lsp)
add_subdirectory(web)
add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
