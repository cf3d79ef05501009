add_library(fuzz_capture_target OBJECT capture.c recipe.c)
target_link_libraries(fuzz_capture_target PUBLIC skopa_commands skopa_flags)

skopa_add_tests(fuzz capture_test.c LIBRARIES fuzz_capture_target)

# docs/capture-format.md says how to configure this.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_executable(fuzz_capture)
  target_link_libraries(fuzz_capture PRIVATE fuzz_capture_target)
  target_link_options(fuzz_capture PRIVATE -fsanitize=fuzzer)
endif()
