add_executable(gaps gaps.c)
target_link_libraries(gaps PRIVATE skopa_sdk skopa_flags)
