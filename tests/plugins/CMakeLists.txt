skopa_add_test_plugin(ticker ticker.c)
target_link_libraries(test_plugin_ticker PRIVATE Threads::Threads)

# Twice, so that one can fail beside another.
foreach(name IN ITEMS tally other-tally)
  skopa_add_test_plugin(${name} tally.c)
  target_compile_definitions(test_plugin_${name} PRIVATE TALLY_NAME="${name}")
endforeach()
