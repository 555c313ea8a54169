# culens_library(NAME [USES folder...] [PACKAGES target...])
#
# Makes the sources in and under the folder NAME one library. USES are culens's own folders; PACKAGES stay private.
function(culens_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PACKAGES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND culens_)
  add_library(culens_${name} STATIC ${sources})
  target_include_directories(culens_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(culens_${name} PUBLIC ${arg_USES} fmt::fmt PRIVATE ${arg_PACKAGES})
endfunction()

# A program of one source file that culens starts, from ../libexec/culens.
function(culens_helper name source)
  add_executable(${name} "${PROJECT_SOURCE_DIR}/${source}")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  # A sanitizer's runtime would count towards the memory of the compilers that it starts or loads.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:--as-needed)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/culens")
  add_dependencies(culens_support ${name})
endfunction()

# A library of one source file that culens preloads into other programs. Those have no sanitizer's runtime, and may
# have a C++ library of their own.
function(culens_preload name source)
  add_library(${name} MODULE "${PROJECT_SOURCE_DIR}/${source}")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:--as-needed)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/culens")
  add_dependencies(culens_support ${name})
endfunction()

# Compiles the numbered scripts of schema/ into TARGET. The scripts with one number are together one migration.
function(culens_embed_migrations target)
  file(GLOB scripts CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/schema/[0-9]*.sql")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  set(MIGRATIONS "")
  set(previous_number 001)
  foreach(script IN LISTS scripts)
    cmake_path(GET script FILENAME name)
    string(REGEX MATCH "^[0-9]+" number "${name}")
    if(NOT number EQUAL previous_number)
      string(APPEND MIGRATIONS ",\n")
    endif()
    set(previous_number ${number})
    file(READ "${script}" text)
    string(APPEND MIGRATIONS "R\"sql(${text})sql\"\n")
  endforeach()
  configure_file("${PROJECT_SOURCE_DIR}/cmake/migrations.cpp.in" migrations.cpp @ONLY)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/migrations.cpp")
endfunction()
