skopa_add_workload(starter starter.c)
target_include_directories(workload_starter SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
target_link_libraries(workload_starter PRIVATE ${CMAKE_DL_LIBS})
skopa_add_guest(workload_rival rival tests/workloads rival.c)

set(plugin ${PROJECT_SOURCE_DIR}/plugins/amd-gpu)
set(parts denial.c hook_outcome.c hook_tools.c installation.c topology.c visibility.c)
list(TRANSFORM parts PREPEND ${plugin}/)
skopa_add_tests(amd_diagnosis causes_test.c doctor.c hook_test.c messages_test.c telemetry_test.c
  topology_test.c ${parts} LIBRARIES skopa_perf test_amd)
target_include_directories(test_amd_diagnosis PRIVATE ${plugin})
target_link_options(test_amd_diagnosis PRIVATE LINKER:--wrap=open)
add_dependencies(test_amd_diagnosis amd-gpu workload_rival workload_starter)
