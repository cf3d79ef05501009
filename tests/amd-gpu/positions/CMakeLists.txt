skopa_add_code_object(sampled-lines kernels.cl)
skopa_add_code_object(sampled-bare kernels.cl -g0 -DOTHER)
skopa_add_code_object(sampled-large kernels.cl -DLARGE)
skopa_add_hip_workload(sampled_hip sampled.hip)

skopa_add_tests(gpu_positions decoding_test.c planting.c positions_test.c
  LIBRARIES test_amd pcsample_gpu)
