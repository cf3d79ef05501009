skopa_add_tests(capture capture_test.c sorter_test.c LIBRARIES skopa_core)
