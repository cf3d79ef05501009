add_executable(many_stacks many_stacks.c)
set_target_properties(many_stacks PROPERTIES
  OUTPUT_NAME many-stacks RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
target_link_libraries(many_stacks PRIVATE skopa_core skopa_flags)

skopa_add_tests(flame flame_test.c LIBRARIES test_states test_browser_rig skopa_web)
add_dependencies(test_flame skopa many_stacks)
