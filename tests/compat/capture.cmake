# The captures of version 1, and the reader that follows the format's page.
skopa_stage_files(tests/compat capture_compare.py capture_reader.py)

if(TARGET perfetto AND TARGET pprof AND TARGET sqlite)
  skopa_add_tests(compat_capture capture_test.c capture_maker.c
    LIBRARIES test_fixture test_perfetto_rig)
  add_dependencies(test_compat_capture
    skopa callgraph csv dataset folded html perfetto pprof sqlite)
endif()
