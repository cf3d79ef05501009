# markers_add_workload(NAME SOURCE...): a workload that sees <skopa/mark.h>.
function(markers_add_workload name)
  skopa_add_workload(${name} ${ARGN})
  target_link_libraries(workload_${name} PRIVATE skopa_sdk)
endfunction()

# markers_add_library(TARGET FILE_NAME SOURCE...): tests/libraries/libFILE_NAME.so in the stage.
function(markers_add_library target file_name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/libraries)
  target_link_libraries(${target} PRIVATE skopa_sdk skopa_warnings)
endfunction()

markers_add_workload(marked marked.c marked_elsewhere.c)
markers_add_library(test_marked_library marked marked_elsewhere.c)
markers_add_workload(scoped scoped.cpp)
target_link_libraries(workload_scoped PRIVATE test_marked_library)
markers_add_workload(scrambler scrambler.c)
target_include_directories(workload_scrambler PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(workload_scrambler PRIVATE ${CMAKE_DL_LIBS})

markers_add_library(test_roctx_stand_in roctx64 roctx_stand_in.c)
set_target_properties(test_roctx_stand_in PROPERTIES SOVERSION 4)
target_link_options(test_roctx_stand_in PRIVATE LINKER:--default-symver)
markers_add_workload(roctx-user roctx_user.c)
markers_add_library(test_roctx_extension extension roctx_user.c)
foreach(target IN ITEMS workload_roctx-user test_roctx_extension)
  target_link_libraries(${target} PRIVATE test_roctx_stand_in)
endforeach()

# Tests compile these themselves: with a user's flags, or with headers that come after the build.
skopa_stage_files(tests/markers
  ${PROJECT_SOURCE_DIR}/core/include/skopa/mark.h marked.py nvtx_user.c plain.c)
add_library(test_markers_for_lint OBJECT EXCLUDE_FROM_ALL nvtx_user.c plain.c)
target_link_libraries(test_markers_for_lint PRIVATE skopa_warnings)
target_include_directories(test_markers_for_lint SYSTEM PRIVATE
  ${SKOPA_STAGE}/tests/markers ${SKOPA_STAGE}/tests/rigs/nvtx)

skopa_add_tests(markers
  header_test.c journal_test.c python_test.c regions_test.c report_test.c vendors_test.c
  LIBRARIES markers_parts test_fixture test_perfetto_rig)

markers_add_workload(first_marker first_marker.c)
target_link_libraries(workload_first_marker PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(workload_first_marker PROPERTIES ENABLE_EXPORTS ON)
markers_add_library(test_constructor constructor constructor.c)
skopa_add_tests(first_marker first_marker_test.c)
