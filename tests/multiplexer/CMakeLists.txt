skopa_add_test_plugin(rotor rotor.c)
target_link_libraries(test_plugin_rotor PRIVATE skopa_counting)
skopa_add_workload(faulting faulting.c)

skopa_add_tests(multiplexer
  formula_test.c packer_test.c property_test.c rotation_test.c schedule_test.c
  LIBRARIES skopa_counting)
