find_library(AMD_ROCR_5 hsa-runtime64 REQUIRED)
skopa_add_workload(hsa_app app.c app_endings.c app_host.c app_memory.c app_script.c)
target_link_libraries(workload_hsa_app PRIVATE skopa_sdk ${AMD_ROCR_5})
skopa_add_code_object(hsa_app-first app_kernels.cl)
skopa_add_code_object(hsa_app-other app_kernels.cl -DOTHER)
add_dependencies(workload_hsa_app code_object_hsa_app-first code_object_hsa_app-other)

skopa_add_tests(amd_hsa counter_test.c dispatch_test.c filter_test.c lifetime_test.c memory_test.c
  recording.c rig_test.c counter_outputs_test.c job_test.c LIBRARIES test_amd test_perfetto_rig)
