# Builds skopa again, for the guest. A sanitized build leaves that out, since it would be the same.
set(rig ${SKOPA_STAGE}/tests/rigs/arm)
skopa_stage_files(tests/rigs/arm guest hypervisor.S init)
find_program(ARM_COMPILER aarch64-linux-gnu-gcc)
if(SKOPA_SANITIZE OR NOT ARM_COMPILER OR NOT EXISTS ${rig}/debian/installed)
  return()
endif()

include(ExternalProject)
ExternalProject_Add(arm_build
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/cross
  BINARY_DIR ${rig}/build
  CMAKE_ARGS
    --log-level=NOTICE
    -DCMAKE_TOOLCHAIN_FILE=${CMAKE_CURRENT_SOURCE_DIR}/toolchain.cmake
    -DCMAKE_SYSROOT=${rig}/debian/sysroot
    -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
    -DSKOPA_WERROR=${SKOPA_WERROR}
  BUILD_ALWAYS ON
  INSTALL_COMMAND ""
  LOG_CONFIGURE ON
  LOG_BUILD ON
  LOG_OUTPUT_ON_FAILURE ON)
