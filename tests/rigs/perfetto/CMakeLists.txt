skopa_stage_files(tests/rigs/perfetto processor.js protobuf.js query.js screenshot.js)

add_library(test_perfetto_rig STATIC ${PROJECT_SOURCE_DIR}/tests/support/perfetto.c)
target_link_libraries(test_perfetto_rig PUBLIC test_support)
