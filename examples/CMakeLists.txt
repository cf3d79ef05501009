# Each of these is a project of its own, which `skopa plugin new` copies under another name.
foreach(name IN ITEMS load-average record-counts)
  skopa_add_module(${name} ${name} examples ${name}/plugin.c)
  set(files CMakeLists.txt README.md plugin.c test.sh)
  list(TRANSFORM files PREPEND ${name}/)
  skopa_stage_files(${SKOPA_DATA_FOLDER}/templates/${name} ${files})
  install(FILES ${files} DESTINATION ${SKOPA_DATA_FOLDER}/templates/${name})
endforeach()

add_executable(word-ladder demo/word_ladder.c)
set_target_properties(word-ladder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/examples)
target_compile_options(word-ladder PRIVATE -O2 -g)
target_link_libraries(word-ladder PRIVATE skopa_warnings Threads::Threads)
