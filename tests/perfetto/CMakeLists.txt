if(NOT TARGET perfetto)
  return()
endif()

skopa_add_tests(perfetto
  counters_test.c gpu_counters_test.c gpu_test.c live_test.c protobuf_test.c run_test.c samples_test.c slices_test.c
  gpu_samples_test.c jobs_test.c tracks_test.c turns_test.c
  LIBRARIES test_fixture test_perfetto_rig ${CMAKE_DL_LIBS})
target_include_directories(test_perfetto PRIVATE ${PROJECT_SOURCE_DIR}/exporters/common)

if(TARGET cpu-perf AND TARGET sqlite)
  skopa_add_tests(outputs agreement_test.c LIBRARIES test_perfetto_rig test_profile)
endif()
