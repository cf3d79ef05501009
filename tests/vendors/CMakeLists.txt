skopa_add_tests(vendors presets_test.c)

# They have a folder of their own, so that no other test meets them.
foreach(name acme zenith)
  skopa_add_module(vendor_${name} ${name} tests/vendors plugin.c)
  target_compile_definitions(vendor_${name} PRIVATE NAME="${name}")
  add_dependencies(test_vendors vendor_${name} skopa)
endforeach()

if(TARGET perfetto AND TARGET sqlite)
  skopa_add_tests(nvidia nvidia_test.c LIBRARIES test_perfetto_rig test_browser_rig)
  add_dependencies(test_nvidia skopa csv html perfetto sqlite)
  foreach(scene tour hot-line killed training)
    configure_file(nvidia/${scene}.skopa ${SKOPA_STAGE}/tests/nvidia/${scene}.skopa
      COPYONLY NO_SOURCE_PERMISSIONS)
  endforeach()
endif()
