skopa_add_tests(capture capture_test.c columns_test.c rereading_test.c round_trip_test.c
  sorter_test.c LIBRARIES skopa_core test_fixture)
skopa_add_tests(pipeline bounds_test.c pipeline_test.c timeline_test.c LIBRARIES skopa_core)
skopa_add_tests(limits limits_test.c LIBRARIES skopa_core)
skopa_add_tests(watch watch_test.c LIBRARIES skopa_core)
skopa_add_tests(capture_format copies_test.c growth_test.c LIBRARIES test_fixture)
add_dependencies(test_capture_format skopa)
