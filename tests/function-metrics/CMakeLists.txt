skopa_add_software_collector(apportioner apportioner.c)

add_library(workload_seesaw_library MODULE seesaw_library.c)
set_target_properties(workload_seesaw_library PROPERTIES
  PREFIX "" OUTPUT_NAME seesaw LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
target_compile_options(workload_seesaw_library PRIVATE -O2 -g)
target_link_libraries(workload_seesaw_library PRIVATE skopa_warnings)
skopa_add_workload(seesaw seesaw.c)
target_link_libraries(workload_seesaw PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(workload_seesaw workload_seesaw_library)

skopa_add_tests(function_metrics delta_test.c estimate_test.c sampling_test.c
  LIBRARIES skopa_counting test_fixture)
# All of a user's processes draw on one allowance.
set_tests_properties(function_metrics.pcsample_leaves_locked_memory_for_the_counters_rings
  PROPERTIES RUN_SERIAL TRUE)
