skopa_add_workload(failing_calls failing_calls.c)

add_library(failing_malloc MODULE failing_malloc.c)
set_target_properties(failing_malloc PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
target_link_libraries(failing_malloc PRIVATE skopa_warnings)

skopa_add_tests(faults collectors_test.c export_test.c folder_test.c recording_test.c stall_test.c
  sweep.c LIBRARIES test_amd test_fixture test_profile)
add_dependencies(test_faults workload_failing_calls failing_malloc)
