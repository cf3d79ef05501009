skopa_add_tests(table table_test.c LIBRARIES skopa_analysis)
