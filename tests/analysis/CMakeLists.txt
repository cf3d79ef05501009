add_library(test_reports STATIC reports.c)
target_include_directories(test_reports PUBLIC .)
target_link_libraries(test_reports PUBLIC test_fixture)

skopa_add_tests(table abridge_test.c table_test.c thinning_test.c LIBRARIES skopa_analysis)
skopa_add_tests(report
  counters_test.c damage_test.c functions_test.c kernels_test.c metrics_test.c report_test.c
  pc_test.c source_test.c summary_test.c topdown_test.c
  gpu_counters_test.c filters_test.c terminal_test.c
  LIBRARIES test_reports)
add_dependencies(test_report skopa)
skopa_add_tests(coverage coverage_test.c simulation.c LIBRARIES skopa_analysis skopa_counting)
