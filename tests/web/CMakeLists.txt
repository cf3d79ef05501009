skopa_add_tests(html report_test.c LIBRARIES test_states test_browser_rig)
add_dependencies(test_html skopa html workload_seventy_thirty)
