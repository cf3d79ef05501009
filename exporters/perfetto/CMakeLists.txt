find_package(ZLIB)
if(NOT ZLIB_FOUND)
  message(STATUS "Leaving out the perfetto exporter: it needs zlib (Debian: zlib1g-dev)")
  return()
endif()

skopa_add_bundled_plugin(perfetto
  aliases.c arguments.c census.c counters.c events.c gpu_counters.c
  lanes.c plugin.c ranks.c run.c samples.c stacks.c stand_ins.c switches.c tasks.c
  trace.c tracks.c turns.c)
target_include_directories(perfetto PRIVATE ../common)
target_link_libraries(perfetto PRIVATE skopa_analysis ZLIB::ZLIB)
