cmake_minimum_required(VERSION 3.16)
project(skopa-record-counts LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

find_package(skopa 1.0 REQUIRED)
skopa_add_plugin(record-counts SOURCES plugin.c)
target_compile_options(record-counts PRIVATE -Wall -Wextra)

enable_testing()
add_test(NAME keeps_the_rules COMMAND skopa::skopa plugin check $<TARGET_FILE:record-counts>)
add_test(NAME counts_every_sample
  COMMAND sh ${PROJECT_SOURCE_DIR}/test.sh $<TARGET_FILE:skopa::skopa> ${PROJECT_BINARY_DIR}/plugins)
