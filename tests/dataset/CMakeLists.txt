skopa_add_test_plugin(parts parts_plugin.c)

skopa_add_tests(dataset engine.c layout_test.c questions_test.c ranks_test.c LIBRARIES test_fixture)
add_dependencies(test_dataset skopa dataset pcsample test_plugin_parts)
