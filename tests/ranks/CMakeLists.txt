skopa_add_tests(ranks job.c page_test.c spread_test.c verdict_test.c
  LIBRARIES test_reports test_browser_rig)
add_dependencies(test_ranks skopa html)
