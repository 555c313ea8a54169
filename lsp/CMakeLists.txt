file(GLOB sources CONFIGURE_DEPENDS *.cpp rpc/*.cpp state/*.cpp features/*.cpp)
add_library(culens_lsp STATIC ${sources})
target_link_libraries(culens_lsp PUBLIC culens_live culens_report
                      PRIVATE deps::llvm nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(culens PRIVATE culens_lsp)
