set(rig ${SKOPA_STAGE}/tests/rigs/amd)

skopa_add_guest(amd_stand_in stand-in tests/rigs/amd
  aql.c blit.c counters.c devices.c events.c ../files.c gpus.c ioctls.c libdrm.c log.c memory.c pm4.c queues.c
  sampling.c sdma.c)
target_include_directories(amd_stand_in SYSTEM PRIVATE include)
# The C library's headers promise that no path is NULL, but its callers do not.
target_compile_options(amd_stand_in PRIVATE -fno-delete-null-pointer-checks)

skopa_add_guest(amd_stochastic stochastic tests/rigs/amd stochastic.c)
# Its dlsym must end in a tail call, whatever the build type.
target_compile_options(amd_stochastic PRIVATE -O2)
add_dependencies(amd_stand_in amd_stochastic)

skopa_add_guest(amd_seven seven tests/rigs/amd seven.c)
target_include_directories(amd_seven PRIVATE ${PROJECT_SOURCE_DIR}/plugins/amd-gpu)
add_dependencies(amd_stand_in amd_seven)

skopa_add_guest(amd_aqlprofile libhsa-amd-aqlprofile64 tests/rigs/amd/aqlprofile aqlprofile.c)

skopa_stage_files(tests/rigs/amd machine with)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS machine)
execute_process(COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/machine ${rig}/default-machine
  COMMAND_ERROR_IS_FATAL ANY)

include(programs.cmake)

add_library(test_amd STATIC ${PROJECT_SOURCE_DIR}/tests/support/amd.c)
target_link_libraries(test_amd PUBLIC test_support)
target_compile_definitions(test_amd PRIVATE AMD_RIG_HAS_CARD=$<BOOL:${AMD_CARD_ARCHITECTURES}>)
add_dependencies(test_amd amd_aqlprofile amd_stand_in)
