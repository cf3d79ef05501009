if(TARGET sqlite)
  skopa_add_tests(tables
    gpu_tables_test.c rocprofv3_test.c tables.c tables_test.c tables_limits_test.c
    gpu_samples_test.c tables_live_test.c
    gpu_counters_test.c
    ${PROJECT_SOURCE_DIR}/plugins/pcsample/gpu/wave.c
    LIBRARIES test_fixture)
  add_dependencies(test_tables skopa csv sqlite)
endif()
