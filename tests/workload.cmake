# skopa_add_workload(NAME SOURCE...): a program to profile, at tests/workloads/NAME in the stage.
# It is optimised and never sanitized, whatever skopa's own build is.
function(skopa_add_workload name)
  add_executable(workload_${name} ${ARGN})
  set_target_properties(workload_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
  target_compile_options(workload_${name} PRIVATE -O2 -g)
  target_link_libraries(workload_${name} PRIVATE skopa_warnings Threads::Threads)
endfunction()
