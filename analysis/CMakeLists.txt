add_library(skopa_analysis STATIC
  escape.c
  number.c
  table.c
)
target_include_directories(skopa_analysis PUBLIC .)
target_link_libraries(skopa_analysis PUBLIC skopa_sdk m PRIVATE skopa_flags)
