skopa_add_test_plugin(witness witness.c)
skopa_add_guest(test_module_witness witness tests/plugins/agents witness_module.c)

# witness_add_workload(NAME SOURCE...): a workload that loads the witness's module.
function(witness_add_workload name)
  skopa_add_workload(${name} ${ARGN})
  target_link_libraries(workload_${name} PRIVATE skopa_sdk ${CMAKE_DL_LIBS})
endfunction()

witness_add_workload(reciter reciter.c)
witness_add_workload(nester nester.c)
target_link_libraries(workload_nester PRIVATE test_roctx_stand_in)
skopa_add_workload(templates templates.cpp)

skopa_add_tests(witness names_test.c regions_test.c)
