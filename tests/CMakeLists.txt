find_package(GTest REQUIRED CONFIG)
# Debian's own Python, which is the one that its pytest and jsonschema packages are for.
find_program(CULENS_PYTHON python3 HINTS /usr/bin REQUIRED)

# The *_test.cpp files of a folder are one program. They are not optimized, which halves their build time.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
foreach(source IN LISTS unit_tests)
  string(REGEX REPLACE "^(analyzer/)?([a-z]+)/.*" "\\2" folder "${source}")
  if(NOT TARGET ${folder}_test)
    add_executable(${folder}_test)
    target_compile_options(${folder}_test PRIVATE -O0)
    target_compile_definitions(${folder}_test PRIVATE CULENS_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${folder}_test PRIVATE culens_${folder} nlohmann_json::nlohmann_json GTest::gmock
                          GTest::gtest_main)
    add_test(NAME unit/${folder} COMMAND ${folder}_test)
  endif()
  target_sources(${folder}_test PRIVATE "${source}")
endforeach()

# A test program has only its own folder and those below it, so that it is quick to build. These need more.
target_link_libraries(compare_test PRIVATE culens_project culens_report)
target_link_libraries(compile_test PRIVATE culens_analysis)
target_link_libraries(findings_test PRIVATE culens_compare)
target_link_libraries(launches_test PRIVATE deps::clang)
target_link_libraries(live_test PRIVATE culens_engine)
target_link_libraries(trials_test PRIVATE deps::llvm)

# Each test_*.py drives the real program.
file(GLOB_RECURSE program_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(script IN LISTS program_tests)
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name "${script}")
  add_test(NAME ${name} COMMAND "${CULENS_PYTHON}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CULENS=$<TARGET_FILE:culens>")
endforeach()
# The longest start first, so that no core is idle at the end.
set_tests_properties(web/browser e2e/gate e2e/tune PROPERTIES COST 100)

# Folders with tests of another kind register them themselves.
file(GLOB other_tests CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS other_tests)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
