set(gpu ${PROJECT_SOURCE_DIR}/plugins/pcsample/gpu)

skopa_add_tests(amd_sampling choice_test.c halves_test.c ledger_test.c refusal_test.c tie_test.c
  ${PROJECT_SOURCE_DIR}/tests/amd-gpu/hsa/recording.c ${gpu}/module/choice.c ${gpu}/module/ledger.c
  LIBRARIES test_amd pcsample_gpu)
target_include_directories(test_amd_sampling PRIVATE ${gpu})

skopa_add_workload(pcs_layout pcs_layout.c)
target_include_directories(workload_pcs_layout PRIVATE ${gpu})
if(AMD_ROCM_6)
  target_compile_definitions(workload_pcs_layout PRIVATE HAS_ROCM_6)
  target_include_directories(workload_pcs_layout SYSTEM PRIVATE ${AMD_ROCM_6}/include)
endif()
