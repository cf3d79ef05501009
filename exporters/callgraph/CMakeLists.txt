skopa_add_bundled_plugin(callgraph callgraph.c graph.c)
target_link_libraries(callgraph PRIVATE skopa_digest)
