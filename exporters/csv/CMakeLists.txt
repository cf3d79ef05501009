skopa_add_plugin(csv csv.c folder.c)
target_link_libraries(csv PRIVATE skopa_analysis)
