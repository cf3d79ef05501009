skopa_add_workload(crowd crowd.c)
foreach(build O0 O2 frames alloca)
  skopa_add_workload(waiter_${build} waiter.c)
endforeach()
target_compile_options(workload_waiter_O0 PRIVATE -O0 -U_FORTIFY_SOURCE)
target_compile_options(workload_waiter_frames PRIVATE -fno-omit-frame-pointer)
target_compile_definitions(workload_waiter_alloca PRIVATE WITH_ALLOCA)
foreach(name crowd waiter_O0 waiter_O2 waiter_frames waiter_alloca)
  target_link_libraries(workload_${name} PRIVATE skopa_sdk)
endforeach()

skopa_add_tests(threads calls_test.c gauges_test.c look_test.c states_test.c waits_test.c
  LIBRARIES threads_parts test_profile)
