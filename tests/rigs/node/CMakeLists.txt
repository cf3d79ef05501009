# Stands in for the kernel of a node with many busy CPUs.
skopa_add_guest(node_kernel kernel tests/rigs/node
  calls.c player.c ${PROJECT_SOURCE_DIR}/plugins/common/records.c
  ${PROJECT_SOURCE_DIR}/plugins/common/ring.c)
target_include_directories(node_kernel PRIVATE ${PROJECT_SOURCE_DIR}/plugins)

add_executable(make-tape make_tape.c)
set_target_properties(make-tape PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SKOPA_STAGE}/tests/rigs/node)
target_link_libraries(make-tape PRIVATE skopa_perf skopa_flags)
