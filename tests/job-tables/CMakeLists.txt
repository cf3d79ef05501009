if(TARGET sqlite)
  skopa_add_tests(job_tables counters_test.c gpu_test.c tasks_test.c LIBRARIES test_states)
  add_dependencies(test_job_tables skopa csv sqlite)
endif()
