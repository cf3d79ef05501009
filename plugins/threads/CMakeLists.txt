# A library apart from the descriptor, so that tests can link it.
add_library(threads_parts STATIC
  calls.c
  census.c
  gauges.c
  lives.c
  look.c
  schedstat.c
  switches.c
)
target_link_libraries(threads_parts PUBLIC skopa_perf PRIVATE skopa_flags)

skopa_add_bundled_plugin(threads plugin.c)
target_link_libraries(threads PRIVATE threads_parts)
