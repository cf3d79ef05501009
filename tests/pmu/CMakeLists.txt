if(NOT TARGET test_pmu)
  return()
endif()

skopa_add_workload(crew crew.c)
skopa_add_tests(simulated_pmu answers.c cores_test.c encodings_test.c job_test.c scarcity_test.c
  usage_test.c
  LIBRARIES skopa_metrics test_pmu test_profile)
