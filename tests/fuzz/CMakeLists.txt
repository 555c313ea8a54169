# Each NAME_fuzz.cpp is a libFuzzer program. As a test, it replays inputs/NAME.
# They have the address sanitizer, which cannot be linked with the thread sanitizer.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_FLAGS_RELEASE MATCHES "=thread")
  return()
endif()

# Only the parsers are compiled again, with the sanitizers. What else they call comes from the usual libraries.
set(parsers compile/header_uses formats/binary/cubin formats/binary/device_code formats/binary/fatbin
            formats/binary/kernel_image formats/binary/link_symbols formats/code_patterns formats/diagnostics
            formats/kernel_attribute formats/kernel_directives formats/listing formats/macro_trace formats/names
            formats/preprocessed formats/ptx formats/ptx_flow formats/ptxas_log formats/time_trace
            formats/triton_metadata formats/user_lines sass/code sass/control_flow sass/instruction sass/spills
            sass/summaries store/prediction_bytes support/flow_graph support/text toolchain/build_command
            toolchain/clang_driver toolchain/include_path toolchain/nvcc_options toolchain/nvcc_plan
            toolchain/nvcc_whole)
list(TRANSFORM parsers REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/analyzer/\\1.cpp")
add_library(fuzzed_parsers STATIC ${parsers} "${PROJECT_SOURCE_DIR}/lsp/rpc/framing.cpp")
set(sanitizers -fno-sanitize=all -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzed_parsers PUBLIC ${sanitizers} -O1 -gline-tables-only)
target_compile_definitions(fuzzed_parsers PUBLIC _GLIBCXX_ASSERTIONS)
# The usual libraries have the parsers too, in the same objects. The first definition, which is this one, counts.
target_link_options(fuzzed_parsers PUBLIC ${sanitizers} LINKER:--as-needed LINKER:--allow-multiple-definition)
target_link_libraries(fuzzed_parsers PUBLIC culens_formats culens_sass culens_store culens_toolchain
                      PRIVATE deps::llvm deps::lz4 nlohmann_json::nlohmann_json)

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_fuzz.cpp)
foreach(source IN LISTS fuzzers)
  string(REPLACE "_fuzz.cpp" "" name "${source}")
  add_executable(${name}_fuzz "${source}")
  target_link_libraries(${name}_fuzz PRIVATE fuzzed_parsers)
  # A folder that is missing is an error, and so the test cannot pass on nothing.
  add_test(NAME fuzz/${name} COMMAND ${name}_fuzz -runs=0 -timeout=20 "${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name}")
endforeach()
