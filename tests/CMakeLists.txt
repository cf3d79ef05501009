enable_language(CXX)
pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

add_library(test_support STATIC support/harness.c support/process.c)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC skopa_sdk skopa_flags PkgConfig::CUNIT m)

add_library(test_fixture STATIC support/fixture.c support/gpu_counter_fixture.c
  support/gpu_fixture.c support/pc_fixture.c
  support/slice_fixture.c)
target_link_libraries(test_fixture PUBLIC test_support skopa_core)

# skopa_add_tests(SUITE SOURCE... [LIBRARIES LIBRARY...]): an executable, and one ctest test,
# SUITE.NAME, for each TEST(NAME) in its sources.
function(skopa_add_tests suite)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(test_${suite} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(test_${suite} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/suites)
  target_link_libraries(test_${suite} PRIVATE test_support ${arg_LIBRARIES})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    file(STRINGS ${source} lines REGEX "^TEST\\([a-z0-9_]+\\)")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^TEST\\(([a-z0-9_]+)\\).*" "\\1" name "${line}")
      add_test(NAME ${suite}.${name} COMMAND test_${suite} ${name})
      set_tests_properties(${suite}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 180)
    endforeach()
  endforeach()
endfunction()

include(workload.cmake)

# skopa_add_test_plugin(NAME SOURCE...): a plugin at tests/plugins/NAME.so in the stage.
function(skopa_add_test_plugin name)
  skopa_add_module(test_plugin_${name} ${name} tests/plugins ${ARGN})
endfunction()

add_subdirectory(analysis)
add_subdirectory(config)
add_subdirectory(core)
add_subdirectory(exporters)
add_subdirectory(plugins)
add_subdirectory(run)
add_subdirectory(collectors)
add_subdirectory(loader)
add_subdirectory(sdk)
add_subdirectory(perfetto)
add_subdirectory(rigs/amd)
add_subdirectory(rigs/arm)
add_subdirectory(rigs/perfetto)
add_subdirectory(rigs/pmu)
add_subdirectory(symbols)
add_subdirectory(agent)
add_subdirectory(markers)
add_subdirectory(witness)
add_subdirectory(timer)
add_subdirectory(selection)
add_subdirectory(amd-gpu)
add_subdirectory(metrics)
add_subdirectory(multiplexer)
add_subdirectory(function-metrics)
add_subdirectory(pmu)
add_subdirectory(arm)
