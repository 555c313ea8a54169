set(json nlohmann_json::nlohmann_json)

culens_library(model)
culens_library(support PACKAGES deps::llvm)
culens_library(formats USES model support PACKAGES deps::llvm deps::lz4 ${json})
culens_library(occupancy USES model support)
culens_library(source USES model support PACKAGES deps::clang)
culens_library(store USES model support PACKAGES SQLiteCpp SQLite::SQLite3 Boost::headers)
culens_library(toolchain USES model support PACKAGES deps::clang ${json})
culens_library(findings USES occupancy)
culens_library(compare USES findings PACKAGES deps::llvm)
culens_library(report USES compare PACKAGES ${json} simdjson::simdjson Boost::headers)
culens_library(engine USES compare formats source store toolchain
               PACKAGES deps::llvm tomlplusplus::tomlplusplus Threads::Threads)

target_include_directories(culens_occupancy SYSTEM PRIVATE "${CUDA_OCCUPANCY_DIR}")
target_compile_definitions(culens_source PRIVATE CULENS_CLANG_RESOURCE_DIR="${CLANG_RESOURCE_DIR}")
set_source_files_properties(engine/version.cpp PROPERTIES COMPILE_DEFINITIONS CULENS_VERSION="${PROJECT_VERSION}")
culens_embed_migrations(culens_store)

culens_helper(culens-meter analyzer/support/meter_main.cpp)
culens_helper(culens-nvrtc analyzer/toolchain/nvrtc_main.cpp)

# It is loaded into compilers, which have no sanitizer's runtime and may have a C++ library of their own.
add_library(culens-overlay MODULE support/overlay_main.cpp)
target_include_directories(culens-overlay PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(culens-overlay PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(culens-overlay PRIVATE -fno-sanitize=all LINKER:--as-needed)
set_target_properties(culens-overlay PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/culens")
add_dependencies(culens_support culens-overlay)
