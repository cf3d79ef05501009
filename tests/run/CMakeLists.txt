skopa_add_workload(listener listener.c)
skopa_add_tests(run fault_test.c folder_test.c launch_test.c signal_test.c)
