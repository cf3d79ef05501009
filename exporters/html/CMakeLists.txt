skopa_add_plugin(html contents.c hot_functions.c html.c vendor_tables.c)
target_link_libraries(html PRIVATE skopa_web)
