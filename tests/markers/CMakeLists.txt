skopa_add_workload(marked marked.c marked_elsewhere.c)
target_link_libraries(workload_marked PRIVATE skopa_sdk)

skopa_add_tests(markers regions_test.c LIBRARIES test_perfetto_rig)
