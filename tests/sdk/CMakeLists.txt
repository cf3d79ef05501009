skopa_add_tests(util util_test.c)

# Each header of the SDK is the only line of a C11 file and of a C++11 file, compiled with the
# project's warnings and none of its macros. One more C++ file has them all. The test builds them.
set(include ${PROJECT_SOURCE_DIR}/core/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/*.h)
set(sources)
foreach(header IN LISTS headers)
  foreach(suffix c cpp)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.${suffix})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
    list(APPEND sources ${source})
  endforeach()
endforeach()
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE lines)
list(JOIN lines "" lines)
file(CONFIGURE OUTPUT alone/all.cpp CONTENT "${lines}")
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/alone/all.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/alone/skopa/util/file.h.c
  ${CMAKE_CURRENT_BINARY_DIR}/alone/skopa/util/clock.h.c
  ${CMAKE_CURRENT_BINARY_DIR}/alone/skopa/util/proc.h.c
  ${CMAKE_CURRENT_BINARY_DIR}/alone/skopa/util/source.h.c
  ${CMAKE_CURRENT_BINARY_DIR}/alone/skopa/agent.h.c
  PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)

add_library(sdk_alone OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(sdk_alone PROPERTIES
  CXX_STANDARD 11 CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(sdk_alone PRIVATE skopa_sdk)
target_compile_options(sdk_alone PRIVATE
  $<TARGET_PROPERTY:skopa_warnings,INTERFACE_COMPILE_OPTIONS> -Werror)
add_test(NAME sdk.each_header_compiles_alone_as_c11_and_as_cxx
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target sdk_alone)
set_tests_properties(sdk.each_header_compiles_alone_as_c11_and_as_cxx PROPERTIES RUN_SERIAL ON)

skopa_add_tests(plugin_new plugin_new_test.c)

# These build plugins with no sanitizer, so a sanitized build would learn little from them.
if(NOT SKOPA_SANITIZE AND TARGET perfetto AND TARGET sqlite)
  skopa_stage_files(tests/docs ${PROJECT_SOURCE_DIR}/docs/plugins/README.md
    ${PROJECT_SOURCE_DIR}/docs/plugins/sdk.md)
  skopa_add_tests(tutorial tutorial_test.c LIBRARIES test_perfetto_rig)
endif()
