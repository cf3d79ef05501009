add_library(skopa_digest STATIC digest.c)
target_include_directories(skopa_digest PUBLIC .)
target_link_libraries(skopa_digest PUBLIC skopa_analysis PRIVATE skopa_flags)
