file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(culens ${sources})
target_link_libraries(culens PRIVATE culens_engine culens_report CLI11::CLI11 Threads::Threads)
