if(TARGET cpu-perf)
  skopa_add_tests(models config_test.c cores_test.c file_test.c listing_test.c
    LIBRARIES arm_pmu_parts cpu_perf_parts)
endif()
