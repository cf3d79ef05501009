skopa_add_bundled_plugin(folded folded.c)
target_link_libraries(folded PRIVATE skopa_digest)
