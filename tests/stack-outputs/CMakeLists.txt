if(TARGET pprof)
  skopa_add_tests(stack_outputs stack_outputs_test.c LIBRARIES test_fixture)
  add_dependencies(test_stack_outputs skopa callgraph folded pprof)
endif()
