skopa_add_workload(phases phases.c)
target_link_libraries(workload_phases PRIVATE skopa_sdk ${CMAKE_DL_LIBS})

skopa_add_tests(filter filter_test.c LIBRARIES skopa_core)
if(TARGET cpu-perf)
  skopa_add_tests(selection selection_test.c LIBRARIES test_profile test_perfetto_rig)
endif()
