skopa_add_module(load-average load-average examples load-average/load_average.c)

add_executable(word-ladder demo/word_ladder.c)
set_target_properties(word-ladder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/examples)
target_compile_options(word-ladder PRIVATE -O2 -g)
target_link_libraries(word-ladder PRIVATE skopa_warnings Threads::Threads)
