add_library(test_states STATIC states.c)
target_include_directories(test_states PUBLIC .)
target_link_libraries(test_states PUBLIC test_reports)

skopa_add_tests(thread_report
  balance_test.c spinning_test.c totals_test.c trace_test.c
  LIBRARIES test_states test_perfetto_rig)
add_dependencies(test_thread_report skopa)

if(TARGET threads AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  skopa_add_workload(openmp_loop loop.c)
  target_compile_options(workload_openmp_loop PRIVATE -fopenmp)
  target_link_options(workload_openmp_loop PRIVATE -fopenmp)
  skopa_add_tests(openmp openmp_test.c
    LIBRARIES test_reports test_perfetto_rig)
  add_dependencies(test_openmp skopa workload_openmp_loop)
endif()
