skopa_add_tests(vendors presets_test.c)

# They have a folder of their own, so that no other test meets them.
foreach(name acme zenith)
  skopa_add_module(vendor_${name} ${name} tests/vendors plugin.c)
  target_compile_definitions(vendor_${name} PRIVATE NAME="${name}")
  add_dependencies(test_vendors vendor_${name} skopa)
endforeach()
