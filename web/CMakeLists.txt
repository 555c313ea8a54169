find_package(ZLIB REQUIRED)

# The first hint is where ./dev installs one.
find_program(CULENS_NODE node HINTS "${PROJECT_SOURCE_DIR}/.tools/node/bin" DOC "Node.js 20.19 or later")
find_program(CULENS_NPM npm HINTS "${PROJECT_SOURCE_DIR}/.tools/node/bin")
if(NOT CULENS_NODE OR NOT CULENS_NPM)
  message(FATAL_ERROR "The dashboard is built with Node.js 20.19 or later and npm. Run ./dev setup, or put them on PATH.")
endif()
cmake_path(GET CULENS_NODE PARENT_PATH node_folder)

# The packages that the bundle needs go into the build folder, without the linters.
set(ui "${CMAKE_CURRENT_SOURCE_DIR}/ui")
set(packages "${CMAKE_CURRENT_BINARY_DIR}/packages")
add_custom_command(
  OUTPUT "${packages}/installed"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${packages}"
  COMMAND "${CMAKE_COMMAND}" -E copy "${ui}/package.json" "${ui}/package-lock.json" "${ui}/.npmrc" "${packages}"
  COMMAND "${CMAKE_COMMAND}" -E env --modify "PATH=path_list_prepend:${node_folder}" "${CULENS_NPM}" ci --omit=dev
          --prefer-offline --loglevel=error --prefix "${packages}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${packages}/installed"
  DEPENDS "${ui}/package-lock.json"
  COMMENT "Installing the dashboard's npm packages"
  VERBATIM)

file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS "${ui}/src/*")
add_custom_command(
  OUTPUT assets.cpp
  COMMAND "${CULENS_NODE}" "${ui}/bundle.js" "${packages}" assets.cpp
  DEPENDS "${packages}/installed" "${ui}/bundle.js" "${ui}/tsconfig.json" ${ui_sources}
  COMMENT "Bundling the dashboard"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(culens_web STATIC ${sources} assets.cpp)
set_source_files_properties(assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(culens_web PUBLIC culens_stored culens_report
                      PRIVATE Boost::headers nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
target_link_libraries(culens PRIVATE culens_web)
