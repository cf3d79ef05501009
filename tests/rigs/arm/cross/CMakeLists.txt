# What runs in the guest: skopa, and the workloads of tests/arm. The sysroot has no HSA headers, so
# amd-gpu is left out.
cmake_minimum_required(VERSION 3.21)
project(skopa_guest LANGUAGES C)

# The quickest to build that is not slow to emulate. At that level GCC cannot follow what is set.
set(CMAKE_BUILD_TYPE Guest)
set(CMAKE_C_FLAGS_GUEST "-Og -Wno-maybe-uninitialized")
set(BUILD_TESTING OFF CACHE BOOL "")
add_subdirectory(../../../.. skopa)

set(SKOPA_STAGE ${skopa_BINARY_DIR}/stage)
find_package(Threads REQUIRED)
include(${skopa_SOURCE_DIR}/tests/workload.cmake)
add_subdirectory(${skopa_SOURCE_DIR}/tests/arm/workloads workloads)
