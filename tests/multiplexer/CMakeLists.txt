# skopa_add_software_collector(NAME SOURCE): a test plugin that counts the order which SOURCE makes.
function(skopa_add_software_collector name source)
  skopa_add_test_plugin(${name} ${source} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/software_collector.c)
  target_compile_definitions(test_plugin_${name} PRIVATE COLLECTOR_NAME="${name}")
  target_include_directories(test_plugin_${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_libraries(test_plugin_${name} PRIVATE skopa_counting)
endfunction()

skopa_add_software_collector(rotor rotor.c)
skopa_add_workload(faulting faulting.c)

skopa_add_tests(multiplexer
  formula_test.c packer_test.c property_test.c rotation_test.c schedule_test.c
  LIBRARIES skopa_counting)
