skopa_add_test_plugin(witness witness.c)
skopa_add_guest(test_module_witness witness tests/plugins/agents witness_module.c)

# witness_add_workload(NAME SOURCE...): a workload that loads the witness's module.
function(witness_add_workload name)
  skopa_add_workload(${name} ${ARGN})
  target_link_libraries(workload_${name} PRIVATE skopa_sdk ${CMAKE_DL_LIBS})
endfunction()

witness_add_workload(descender descender.c)
target_compile_options(workload_descender PRIVATE -fno-optimize-sibling-calls)

# Two libraries that differ in their function's name, and in that one has no build id.
foreach(name IN ITEMS first other)
  add_library(workload_relay_${name} MODULE relay.c)
  set_target_properties(workload_relay_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME relay-${name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
  target_compile_definitions(workload_relay_${name} PRIVATE RELAY=${name}_relay)
  target_compile_options(workload_relay_${name} PRIVATE -O2 -g -fno-optimize-sibling-calls)
  target_link_libraries(workload_relay_${name} PRIVATE skopa_warnings)
endforeach()
target_link_options(workload_relay_other PRIVATE LINKER:--build-id=none)

witness_add_workload(reciter reciter.c)
witness_add_workload(nester nester.c)
target_link_libraries(workload_nester PRIVATE test_roctx_stand_in)
skopa_add_workload(templates templates.cpp)

skopa_add_tests(witness callers_test.c names_test.c regions_test.c)
