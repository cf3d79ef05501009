cmake_minimum_required(VERSION 3.16)
project(skopa-load-average LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

find_package(skopa 1.0 REQUIRED)
skopa_add_plugin(load-average SOURCES plugin.c)
target_compile_options(load-average PRIVATE -Wall -Wextra)

enable_testing()
add_test(NAME keeps_the_rules COMMAND skopa::skopa plugin check $<TARGET_FILE:load-average>)
add_test(NAME records_readings
  COMMAND sh ${PROJECT_SOURCE_DIR}/test.sh $<TARGET_FILE:skopa::skopa> ${PROJECT_BINARY_DIR}/plugins)
