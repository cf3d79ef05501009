# The packages themselves are made and installed by scripts/check-installs.
skopa_add_tests(moved moved_test.c LIBRARIES test_profile)
target_include_directories(test_moved PRIVATE ../collectors)

if(TARGET man_page)
  skopa_add_tests(manual manual_test.c)
  add_dependencies(test_manual man_page)
endif()
