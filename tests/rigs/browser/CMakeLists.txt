skopa_stage_files(tests/rigs/browser browser.js visit.js)

add_library(test_browser_rig STATIC ${PROJECT_SOURCE_DIR}/tests/support/browser.c)
target_link_libraries(test_browser_rig PUBLIC test_support)
