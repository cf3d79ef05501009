if(TARGET skopa_sql)
  skopa_add_workload(hog hog.c)
  skopa_add_tests(overhead coverage_test.c database_test.c file_test.c measure_test.c
    LIBRARIES skopa_analysis)
  add_dependencies(test_overhead skopa csv pcsample workload_hog)
endif()
