# Each kernel boots once, as a fixture, and makes all the recordings. The tests read them here.
if(SKOPA_SANITIZE)
  return()
endif()

skopa_add_tests(arm counters_test.c recording_test.c guest.c)
get_property(readers DIRECTORY PROPERTY TESTS)
set_tests_properties(${readers} PROPERTIES FIXTURES_REQUIRED arm_recordings)

skopa_stage_files(tests/arm boot record)
if(TARGET arm_build)
  foreach(kernel IN ITEMS 6.1 6.12)
    add_test(NAME arm.linux_${kernel}_makes_the_recordings
      COMMAND ${SKOPA_STAGE}/tests/arm/boot ${kernel})
    # The cost makes ctest start these first.
    set_tests_properties(arm.linux_${kernel}_makes_the_recordings PROPERTIES
      FIXTURES_SETUP arm_recordings TIMEOUT 660 COST 100)
  endforeach()
endif()

add_library(test_arm_for_lint OBJECT EXCLUDE_FROM_ALL
  workloads/alternating.c workloads/hold_counters.c workloads/kernel_scaling.c
  workloads/leaf_sleeper.c workloads/locked.c)
target_link_libraries(test_arm_for_lint PRIVATE skopa_warnings)
