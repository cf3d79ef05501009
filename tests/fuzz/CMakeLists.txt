add_library(fuzz_support STATIC fuzz.c)
target_link_libraries(fuzz_support PUBLIC skopa_sdk skopa_flags)

add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL entry.c pen.c)
target_link_libraries(fuzz_entry PRIVATE fuzz_support)

# Any compiler can link clang's libFuzzer. It sees coverage only with fuzzer-no-link: scripts/fuzz.
if(SKOPA_SANITIZE MATCHES address)
  execute_process(OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND clang-15 -print-file-name=libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a)
endif()
add_custom_target(fuzzers)

# add_fuzzer(NAME SOURCE... LIBRARIES LIBRARY... [WRAP FUNCTION...]): tests/fuzz/NAME in the stage.
# Every build compiles it, so that it keeps up with the code.
function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;WRAP")
  add_library(fuzz_${name}_target OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(fuzz_${name}_target PUBLIC fuzz_support ${arg_LIBRARIES})
  list(TRANSFORM arg_WRAP PREPEND LINKER:--wrap=)
  target_link_options(fuzz_${name}_target INTERFACE ${arg_WRAP})
  if(NOT EXISTS "${libfuzzer}")
    return()
  endif()
  add_executable(fuzz_${name})
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name} ENABLE_EXPORTS ON
    RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/fuzz)
  target_link_libraries(fuzz_${name} PRIVATE
    fuzz_${name}_target fuzz_entry ${libfuzzer} stdc++ m ${CMAKE_DL_LIBS})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_fuzzer(capture capture.c recipe.c LIBRARIES skopa_commands WRAP decoder_begin)
add_fuzzer(chunk chunk.c LIBRARIES skopa_core)
add_fuzzer(config config.c LIBRARIES skopa_core)
add_fuzzer(elf elf.c elf_mutator.c LIBRARIES skopa_symbols)
add_fuzzer(metrics metrics.c LIBRARIES skopa_metrics)
add_fuzzer(perf_map perf_map.c LIBRARIES skopa_symbols)
add_fuzzer(unwind unwind.c LIBRARIES skopa_symbols)
if(TARGET amd-gpu)
  add_fuzzer(arena arena.c intruder.c LIBRARIES skopa_symbols
    WRAP pthread_create pthread_join pthread_setname_np replay_message)
  add_dependencies(fuzzers amd-gpu markers pcsample)
endif()

add_executable(fuzz_sower sower.c recipe.c)
set_target_properties(fuzz_sower PROPERTIES OUTPUT_NAME sower
  RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/fuzz)
target_link_libraries(fuzz_sower PRIVATE fuzz_support skopa_analysis skopa_core)
add_dependencies(fuzzers fuzz_sower)

skopa_add_tests(fuzz capture_test.c LIBRARIES fuzz_capture_target)
