cmake_minimum_required(VERSION 3.21)
project(skopa VERSION 1.0.0 DESCRIPTION "A CPU and GPU profiler that needs no root" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(SKOPA_WERROR "Treat warnings as errors" ON)
set(SKOPA_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/conventions.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(symbols)
add_subdirectory(analysis)
add_subdirectory(plugins)
add_subdirectory(exporters)
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(metrics)
add_subdirectory(presets)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
