add_executable(make-capture make_capture.c)
target_link_libraries(make-capture PRIVATE skopa_core skopa_flags m)
