find_library(PFM_LIBRARY pfm)
if(NOT PFM_LIBRARY)
  message(STATUS "Leaving out the simulated PMU: it needs libpfm4 (Debian: libpfm4-dev)")
  return()
endif()

skopa_add_guest(pmu_simulator simulator tests/rigs/pmu
  calls.c groups.c hardware.c rings.c work.c ../files.c)
target_link_libraries(pmu_simulator PRIVATE m)
# The C library's headers promise that no path is NULL, but its callers do not.
target_compile_options(pmu_simulator PRIVATE -fno-delete-null-pointer-checks)

add_executable(pmu_machine arm.c events.c libpfm.c machine.c sysfs.c work.c x86.c)
set_target_properties(pmu_machine PROPERTIES
  OUTPUT_NAME machine RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/rigs/pmu)
target_link_libraries(pmu_machine PRIVATE skopa_sdk skopa_warnings ${PFM_LIBRARY} m)

skopa_stage_files(tests/rigs/pmu with)

add_library(test_pmu STATIC ${PROJECT_SOURCE_DIR}/tests/support/pmu.c libpfm.c work.c)
target_include_directories(test_pmu PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_pmu PUBLIC test_support PRIVATE ${PFM_LIBRARY})
add_dependencies(test_pmu pmu_simulator pmu_machine)
