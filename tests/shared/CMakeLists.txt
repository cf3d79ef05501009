skopa_add_tests(planted planted_test.c LIBRARIES skopa_core)
skopa_add_tests(shared run_test.c)
