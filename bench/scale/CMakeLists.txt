add_executable(crowd crowd.c)
target_include_directories(crowd PRIVATE ${PROJECT_SOURCE_DIR}/tests/workloads)
target_link_libraries(crowd PRIVATE skopa_warnings Threads::Threads)
