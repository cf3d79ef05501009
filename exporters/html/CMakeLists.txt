skopa_add_bundled_plugin(html contents.c gpu_contents.c hot_functions.c html.c vendor_tables.c)
target_link_libraries(html PRIVATE skopa_digest skopa_web)
