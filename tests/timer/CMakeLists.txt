foreach(name hook_user signal_user stack_user task_user)
  skopa_add_workload(${name} ${name}.c)
endforeach()
target_link_libraries(workload_hook_user PRIVATE skopa_sdk)

add_library(workload_early_thread SHARED early_thread.c)
set_target_properties(workload_early_thread PROPERTIES
  OUTPUT_NAME early_thread LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
target_compile_options(workload_early_thread PRIVATE -O2 -g)
target_link_libraries(workload_early_thread PRIVATE skopa_warnings Threads::Threads)
skopa_add_workload(early_starter ../workloads/seventy_thirty.c)
target_link_libraries(workload_early_starter PRIVATE -Wl,--no-as-needed workload_early_thread)

skopa_add_workload(static_burner ../workloads/seventy_thirty.c)
target_link_options(workload_static_burner PRIVATE -static)

skopa_add_tests(timer harmless_test.c sampling_test.c weight_test.c LIBRARIES test_profile)
target_include_directories(test_timer PRIVATE ../collectors ${PROJECT_SOURCE_DIR}/plugins)
skopa_add_tests(containers doctor_test.c namespace_test.c outsider_test.c usage_test.c
  LIBRARIES test_profile)
target_include_directories(test_containers PRIVATE ../collectors)
