file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(culens ${sources})
target_link_libraries(culens PRIVATE culens_capture culens_engine culens_report CLI11::CLI11 Threads::Threads)

# Reading a run is mostly small allocations, and this takes a sixth off a large comparison. A sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  find_package(mimalloc REQUIRED CONFIG)
  target_link_libraries(culens PRIVATE mimalloc)
endif()
