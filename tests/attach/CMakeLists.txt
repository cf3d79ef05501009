skopa_add_workload(breeder breeder.c)
skopa_add_workload(resident resident.c)
skopa_add_tests(attach attach_test.c refusal_test.c spread_test.c
  LIBRARIES pcsample_parts test_profile)
