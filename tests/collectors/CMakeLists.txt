foreach(name deep deny_perf family reload seventy_thirty short_threads stall timed touch_pages two_lines)
  skopa_add_workload(${name} ../workloads/${name}.c)
  target_link_libraries(workload_${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
skopa_add_workload(thrower ../workloads/thrower.cpp)

# A shared object beside the workloads, and like them never sanitized.
function(add_workload_library name source)
  add_library(workload_${name} MODULE ${source})
  set_target_properties(workload_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/workloads)
  target_compile_options(workload_${name} PRIVATE -O2 -g)
  target_link_libraries(workload_${name} PRIVATE skopa_warnings ${CMAKE_DL_LIBS})
endfunction()

foreach(name alpha omega)
  add_workload_library(burner_${name} ../workloads/burner_library.c)
  target_compile_definitions(workload_burner_${name} PRIVATE BURNER=in_${name})
endforeach()
add_workload_library(stand_in stand_in.c)

add_library(test_profile STATIC profile.c)
target_link_libraries(test_profile PUBLIC test_support)

skopa_add_tests(perf_events group_test.c refusal_test.c rings_test.c samples_test.c
  LIBRARIES pcsample_parts skopa_counting)
skopa_add_tests(pcsample
  accuracy_test.c deep_test.c drain_test.c limits_test.c lines_test.c node_test.c procfs_test.c
  tasks_test.c weights_test.c
  LIBRARIES pcsample_parts test_profile)
if(TARGET cpu-perf)
  skopa_add_tests(cpu_perf counting_test.c names_test.c LIBRARIES cpu_perf_parts test_profile)
endif()
