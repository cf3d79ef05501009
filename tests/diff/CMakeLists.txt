skopa_add_workload(planted planted.c)
skopa_add_tests(diff command_test.c jobs_test.c simulation_test.c
  LIBRARIES test_fixture test_browser_rig skopa_analysis)
add_dependencies(test_diff skopa workload_planted)
